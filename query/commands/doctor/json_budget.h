// Fits `doctor`'s JSON into its budget. A value in JSON is always whole, so whole items go.

#pragma once

#include "query/commands/doctor/doctor.h"

namespace sensorium::query {

// A copy without a budget, whose `items_omitted` counts what it lacks.
DoctorAnswer WithinBudget(const DoctorAnswer& answer);

}  // namespace sensorium::query

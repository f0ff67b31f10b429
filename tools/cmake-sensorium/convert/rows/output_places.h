// Finds where among the calls each part of a launch's output was printed.
#pragma once

#include <vector>

#include "tools/cmake-sensorium/convert/spool/output_pieces.h"
#include "tools/cmake-sensorium/records/output_log.h"

namespace sensorium::convert {

// Cuts the chunks where pieces begin, and gives each part its piece. The bytes and their order
// stay.
void PlaceOutput(const std::vector<OutputPiece>& pieces, OutputLog& log);

}  // namespace sensorium::convert

#ifndef QUERY_MODEL_FOREIGN_STAND_INS_H_
#define QUERY_MODEL_FOREIGN_STAND_INS_H_

#include "query/model/tables/reader.h"

namespace sensorium::lang {

// Gives the trace of another recorder or an earlier edition every table and column of ours, so that
// one query serves all. They are temporary: the file is not touched.
void AddStandIns(trace::Reader& reader);

}  // namespace sensorium::lang

#endif  // QUERY_MODEL_FOREIGN_STAND_INS_H_

// The pieces of the text answers' rows, for pictures that lay them out in their own way.

#pragma once

#include <string>
#include <vector>

#include "query/format/rows.h"
#include "query/model/activation.h"
#include "query/model/recording.h"

namespace sensorium::picture {

// What follows the function's name in a row of `grep`. A condition's text is left out, since a
// picture has source only as `--no-source` and its masking allow.
std::string WordsOfEvent(const lang::Language& language, trace::Event event);

// The lines that say what the recording lacks: `INCOMPLETE:`, `TRUNCATED:` and each `loss:`.
std::vector<std::string> Caveats(query::Recording& recording);

}  // namespace sensorium::picture

#pragma once

#include <cstdint>
#include <string>

#include "query/model/language/language.h"
#include "query/trace/payload.h"

namespace sensorium::query {

enum class Detail : uint8_t {
  kBrief,     // For one row among many: a long value keeps its scalars and loses its depths.
  kAbridged,  // An Abridger has cut it to size, and only long types are left to shorten.
  kFull,
};

void AppendValue(const lang::Language& language, const trace::Value& value, Detail detail,
                 std::string& out);

// `Type('message')`
void AppendException(const lang::Language& language, const trace::Exception& exception,
                     std::string& out);

}  // namespace sensorium::query

#pragma once

#include <string>
#include <string_view>

namespace sensorium::trace {

// `Box<int>::map<char>::<lambda#1><int>` becomes `Box::map::<lambda#1>`. The brackets of a lambda
// and of operators such as `operator<<` stay.
std::string WithoutTemplateArguments(std::string_view qualname);

}  // namespace sensorium::trace

// Under --case, a test framework's listener leaves one of these empty files beside the spools.
#pragma once

namespace sensorium::abi {

inline constexpr char kCaseFoundFile[] = "case-found";
inline constexpr char kCaseAbsentFile[] = "case-absent";

}  // namespace sensorium::abi

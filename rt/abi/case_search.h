// Under --case, a test framework's listener leaves one of these empty files beside the spools.
#ifndef RT_ABI_CASE_SEARCH_H_
#define RT_ABI_CASE_SEARCH_H_

namespace sensorium::abi {

inline constexpr char kCaseFoundFile[] = "case-found";
inline constexpr char kCaseAbsentFile[] = "case-absent";

}  // namespace sensorium::abi

#endif  // RT_ABI_CASE_SEARCH_H_

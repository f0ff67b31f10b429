#include "tools/cmake-sensorium/convert/values/scalar_text.h"

#include <cxxabi.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "absl/numeric/int128.h"
#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "query/base/utf8.h"

namespace sensorium::convert {
namespace {

template <typename Float>
std::string FloatText(unsigned __int128 bits) {
  Float number = 0;
  std::memcpy(&number, &bits, sizeof number);
  if (std::isnan(number)) return "nan";
  std::array<char, 64> digits{};
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  if (text.find_first_of(".ein") == std::string::npos) text += ".0";
  return text;
}

}  // namespace

std::string NumberText(const DecodedValue& scalar) {
  const abi::Type& layout = scalar.type->layout;
  if (layout.kind == abi::TypeKind::kFloat) {
    if (layout.size == sizeof(float)) return FloatText<float>(scalar.number);
    return layout.size == sizeof(double) ? FloatText<double>(scalar.number)
                                         : FloatText<long double>(scalar.number);
  }
  const bool is_signed = (layout.flags & abi::kIsSigned) != 0;
  if (layout.size > sizeof(uint64_t)) {
    return is_signed ? absl::StrFormat("%d", absl::int128(static_cast<__int128>(scalar.number)))
                     : absl::StrFormat("%d", absl::uint128(scalar.number));
  }
  return is_signed ? std::to_string(static_cast<int64_t>(scalar.number))
                   : std::to_string(static_cast<uint64_t>(scalar.number));
}

std::string_view EnumeratorName(const DecodedValue& scalar) {
  for (const NamedPlan& enumerator : scalar.type->members) {
    if (enumerator.member.value == static_cast<uint64_t>(scalar.number)) return enumerator.name;
  }
  return {};
}

std::string ErrorCodeText(const DecodedValue& error_code) {
  std::string category = error_code.text.empty() ? "<unread>" : DemangledType(error_code.text);
  if (category.starts_with("std::") || category.find("::") == std::string::npos) {
    for (const char* standard : {"generic", "system", "future", "iostream"}) {
      if (absl::EndsWith(category, absl::StrCat(standard, "_error_category"))) category = standard;
    }
  }
  return absl::StrCat(
      error_code.type->name.ends_with("condition") ? "error_condition{" : "error_code{", category,
      ":", static_cast<int32_t>(error_code.number), "}");
}

std::string StatusCodeText(const DecodedValue& status) {
  const auto code = static_cast<int32_t>(status.number);
  const std::string name = absl::StatusCodeToString(static_cast<absl::StatusCode>(code));
  return name.empty() ? std::to_string(code) : name;
}

std::string DemangledType(std::string_view mangled) {
  // GCC marks a type with internal linkage.
  const std::string name(mangled.substr(mangled.starts_with('*') ? 1 : 0));
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      __cxxabiv1::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string plain =
      absl::StrReplaceAll(demangled ? demangled.get() : name, {{"(anonymous namespace)::", ""},
                                                               {"__cxx11::", ""},
                                                               {"std::__1::", "std::"},
                                                               {"[abi:cxx11]", ""}});
  return AsUtf8(absl::StrReplaceAll(
      plain,
      {{"std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "std::string"},
       {"std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string"},
       {"std::__fs::", "std::"}}));
}

}  // namespace sensorium::convert

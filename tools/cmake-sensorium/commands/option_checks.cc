#include "tools/cmake-sensorium/commands/option_checks.h"

#include <cmath>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "query/base/quantity.h"
#include "query/base/status.h"
#include "re2/re2.h"
#include "rt/abi/type_view.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

constexpr uint64_t kMinMaxBytes = uint64_t{4} << 20;

// Whoever asks for a case or a focus wants this very run stored.
convert::Retain RetainOf(const std::string& word, const Options& options) {
  if (word == "all") return convert::Retain::kAll;
  const bool may_rerun = word != "cases" && options.subcommand == Subcommand::kTest &&
                         options.case_name.empty() && options.shadow.focus.empty() &&
                         options.refocus_of.empty();
  return may_rerun ? convert::Retain::kFailures : convert::Retain::kCases;
}

absl::Status ApplyRawValues(const RawValues& raw, Options& options) {
  options.record = raw.tier != "off";
  if (options.explain && !options.record)
    return Problem("--explain needs a recording", "Leave out --tier off.");
  options.retain = RetainOf(raw.retain, options);
  SENSORIUM_ASSIGN(options.max_bytes, ParseMaxBytes(raw.max_bytes));
  if (const absl::Status limit = ParseBytes(options.store_limit).status();
      !options.store_limit.empty() && !limit.ok()) {
    return Problem(absl::StrCat("--store-limit ", options.store_limit, " ", limit.message()),
                   "Give a whole number with K, M or G, such as 2G.");
  }
  for (const std::string& text : raw.definitions) {
    const auto definition = ParseDefinition(text);
    if (!definition) {
      return Problem(absl::StrCat("-D ", text, " has no value"), "Write -D VAR=VALUE.");
    }
    options.shadow.definitions.insert_or_assign(definition->first, definition->second);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckValues(const RawValues& raw, Options& options) {
  SENSORIUM_TRY(ApplyRawValues(raw, options));
  const double scale = options.shadow.timeout_scale;
  if (std::isnan(scale) || scale < 0.01 || scale > 10000) {
    return Problem(absl::StrCat("--timeout-scale ", scale, " is out of range"),
                   "Give a factor from 0.01 to 10000.");
  }
  for (const std::string& view : options.shadow.text_views) {
    if (abi::ParseTypeView(view)) continue;
    return Problem(absl::StrCat("--type-view ", view, " does not describe a type"),
                   absl::StrCat("Write it like leveldb::Slice:text=data_,length=size_. Give ",
                                abi::kTypeViewForms, "."));
  }
  static const RE2 kSpec(R"([^\x00-\x1f]*[^\x00-\x20][^\x00-\x1f]*)", RE2::Latin1);
  for (const std::string& spec : options.shadow.focus) {
    if (RE2::FullMatch(spec, kSpec)) continue;
    return Problem(absl::StrCat("--focus '", absl::CEscape(spec), "' is not a name"),
                   "Write fn, ns::fn, ns::Class, ns or file.cpp:fn.");
  }
  return absl::OkStatus();
}

absl::Status CheckCombination(const Options& options) {
  if (!options.shadow.window.empty() && options.shadow.focus.empty()) {
    return Problem(absl::StrCat("--window ", options.shadow.window, " has no focus to narrow"),
                   "Add --focus with the functions whose statements you want.");
  }
  if (!options.case_name.empty() && !options.record) {
    return Problem(absl::StrCat("--case ", options.case_name, " needs a recording"),
                   "Leave out --tier off, or choose the case with your test framework's filter.");
  }
  for (const std::string& word : options.passed_on) {
    // ctest would ignore these, and the trace would silently lack what was asked for.
    if (options.subcommand == Subcommand::kTest && RE2::FullMatch(word, "--(focus|window)(=.*)?")) {
      return Problem(absl::StrCat(word, " is not an option of ctest"), "Write it before --.");
    }
  }
  if (options.subcommand == Subcommand::kExec && options.passed_on.empty()) {
    return Problem("`exec` has no command to run", "Write it after --.");
  }
  const FlagsOptions& flags = options.flags;
  if (options.subcommand == Subcommand::kFlags && !flags.compile && !flags.link &&
      !flags.compiler) {
    return Problem("`flags` was not told which", "Give --compile, --link or --compiler.");
  }
  const bool takes_more = options.subcommand == Subcommand::kExec ||
                          options.subcommand == Subcommand::kTest ||
                          options.subcommand == Subcommand::kRun;
  if (!takes_more && !options.passed_on.empty()) {
    return Problem("only `test`, `run` and `exec` take arguments after --", kSeeHelp);
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> ParseMaxBytes(const std::string& text) {
  const absl::StatusOr<int64_t> bytes = ParseBytes(text);
  if (bytes.ok() && std::cmp_greater_equal(*bytes, kMinMaxBytes)) return *bytes;
  const absl::string_view fault = bytes.ok() ? "is too small" : bytes.status().message();
  return Problem(absl::StrCat("--max-bytes ", text, " ", fault),
                 "Give a whole number with K, M or G, at least 4M.");
}

}  // namespace sensorium::driver

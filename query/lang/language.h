// Everything that depends on a trace's `lang`. Commands ask a Language and never test the name.

#ifndef QUERY_LANG_LANGUAGE_H_
#define QUERY_LANG_LANGUAGE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "query/lang/raise.h"
#include "query/trace/meta.h"
#include "query/trace/outline.h"
#include "query/trace/payload.h"

namespace sensorium::lang {

// How scalars are written.
struct Spelling {
  std::string_view yes;
  std::string_view no;
  std::string_view null;
  char quote;
  std::string_view no_result;  // For a RETURN without a value.
};

// What a new recording should have that this one lacks.
struct Wish {
  std::optional<std::string> task = {};          // Only this test case matters.
  std::optional<int64_t> stored_calls = {};      // Store every call; there are about this many.
  std::vector<std::string> focus = {};           // Specs, as FocusSpec gives them, to add.
  std::vector<std::string> test_functions = {};  // Make test cases of what these globs match.
};

class Language {
 public:
  virtual ~Language() = default;

  virtual std::string_view name() const = 0;
  virtual const Spelling& spelling() const = 0;

  // The name that a function shares with its other instances.
  virtual std::string FamilyName(const std::string& qualname) const { return qualname; }

  // In words, an unwinding that is not an exception's; nothing for one that is. `line` is the line
  // that the frame had reached.
  virtual std::optional<std::string> DescribeDeparture(const trace::Exception& /*cause*/,
                                                       std::optional<int64_t> /*line*/) const {
    return std::nullopt;
  }

  // Whether there are rules for what became of a raise, and for what counts as a failed test.
  virtual bool HasFailureRules() const { return false; }

  // The raises whose origins lie in `range`, in order.
  virtual std::vector<Raise> JudgeRaises(trace::Reader& /*reader*/,
                                         const trace::Outline& /*outline*/,
                                         EventRange /*range*/) const {
    return {};
  }

  // The command that started a trace's invocation, if it was recorded.
  virtual std::vector<std::string> InvocationCommand(const trace::Meta& meta) const = 0;

  // What `--focus` takes to select this function.
  virtual std::string FocusSpec(const trace::Meta& /*meta*/, const trace::Code& code) const {
    return code.qualname;
  }

  // A shell command that records the run again, if one can be worked out.
  virtual std::optional<std::string> RerecordCommand(const trace::Meta& /*meta*/,
                                                     const Wish& /*wish*/) const {
    return std::nullopt;
  }

  // The language's own meta keys that `info` shows as they are.
  virtual std::vector<std::string> InfoKeys() const { return {}; }
};

// A source file's path from the run's root, or failing that its directory; whole if it lies
// outside.
std::string PathFromRoot(const trace::Meta& meta, const std::string& file);

// The language lives as long as the program. One that is not known is a TraceFormatError.
absl::StatusOr<const Language*> LanguageOf(const trace::Meta& meta);

}  // namespace sensorium::lang

#endif  // QUERY_LANG_LANGUAGE_H_

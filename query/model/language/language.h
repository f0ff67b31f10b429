// Everything that depends on a trace's `lang`. Commands ask a Language and never test the name.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "query/model/language/raise.h"
#include "query/model/tables/outline.h"
#include "query/trace/payload.h"
#include "query/trace/run_meta.h"

namespace sensorium::lang {

// How scalars are written.
struct Spelling {
  std::string_view yes;
  std::string_view no;
  std::string_view null;
  char quote;
  std::string_view no_result;     // For a RETURN without a value.
  bool switches_quotes = false;   // Text that holds a `'` and no `"` goes in the latter.
  bool keeps_rows_whole = false;  // Its recorders' captures are small, so no row is shortened.
};

// What a new recording should have that this one lacks.
struct RerecordOptions {
  std::optional<std::string> task = {};      // Only this test case matters.
  std::optional<int64_t> stored_calls = {};  // Store every call; there are about this many.
  std::vector<std::string> focus = {};       // Specs, as FocusSpec gives them, to add.
};

// How `refocus` wants a run made again.
struct Rerun {
  std::string original;  // Its id.
  std::vector<std::string> focus;
  std::optional<std::string> window;
  std::optional<std::string> task;
  std::optional<std::string> build_dir;  // Of another checkout.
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

  virtual bool Can(const trace::RunMeta& meta, trace::Capability capability) const {
    return meta.Has(capability);
  }

  // Where redaction differs: whether a word such as `token` withholds only text, and the text of a
  // result that is no value.
  virtual bool SparesEverydayWords() const { return false; }
  virtual std::string_view UnitResult() const { return {}; }

  // What a frame's kind is called.
  virtual std::string KindName(const std::string& kind) const { return kind; }

  virtual RaiseRules raise_rules() const { return {}; }
  virtual std::vector<Aside> AsidesOnRaises(trace::Reader& /*reader*/) const { return {}; }

  // Whether its traces hold their tests' verdicts. If not, TestFrames lists the tests.
  virtual bool HasVerdicts() const { return false; }

  virtual bool TasksAreTests() const { return false; }

  // The ids of the frames that are tests, in order. One that was unwound has failed.
  virtual std::vector<int64_t> TestFrames(trace::Reader& /*reader*/) const { return {}; }

  // The raises whose origins lie in `range`, in order. A trace may hold more than fit in memory.
  using RaiseVisitor = absl::FunctionRef<void(const Raise&)>;
  virtual void VisitRaises(trace::Reader& reader, const trace::Outline& outline, EventRange range,
                           RaiseVisitor visit) const = 0;

  // The command that started a trace's invocation, if it was recorded.
  virtual std::vector<std::string> InvocationCommand(const trace::RunListing& meta) const = 0;

  // How that command ended, if its recorder waited for it.
  virtual std::optional<trace::Process> InvocationEnding(const trace::RunListing& /*meta*/) const {
    return std::nullopt;
  }

  // What `runs` shows in place of the command, if that says little.
  virtual std::optional<std::string> Subject(const trace::RunListing& /*meta*/) const {
    return std::nullopt;
  }

  // What `--focus` takes to select this function.
  virtual std::string FocusSpec(const trace::RunMeta& /*meta*/, const trace::Code& code) const {
    return code.qualname;
  }

  // A shell command that records the run again, if one can be worked out.
  virtual std::optional<std::string> RerecordCommand(const trace::RunMeta& /*meta*/,
                                                     const RerecordOptions& /*wanted*/) const {
    return std::nullopt;
  }

  // The recorder's arguments for `refocus`, to be run in the original's directory. Nothing if the
  // trace does not say how it was made.
  virtual std::optional<std::vector<std::string>> RerunCommand(const trace::RunMeta& /*meta*/,
                                                               const Rerun& /*rerun*/) const {
    return std::nullopt;
  }
  virtual bool CanBeRerun() const { return false; }

  // Whether a task's name says only when it was created.
  virtual bool IsAutomaticTaskName(const std::string& /*name*/) const { return false; }

  // Whether a function is the top level of its file, which runs when the file is loaded.
  virtual bool IsModuleBody(const std::string& /*qualname*/) const { return false; }

  // The language's own meta keys that `info` shows as they are: what built or ran the program,
  // and the others.
  virtual std::vector<std::string> ToolchainKeys() const { return {"compiler"}; }
  virtual std::vector<std::string> InfoKeys() const { return {}; }

  // Lines of `info` for the keys that need more than their name and value.
  virtual std::vector<std::string> InfoNotes(const trace::RunMeta& /*meta*/) const { return {}; }
};

// A source file's path from the run's root, or failing that its directory; whole if it lies
// outside.
std::string PathFromRoot(const trace::RunMeta& meta, const std::string& file);

}  // namespace sensorium::lang

// The two kinds of row that commands share: an event, and a frame in a tree.

#pragma once

#include <string>
#include <vector>

#include "query/format/abridger.h"
#include "query/model/language/language.h"
#include "query/model/language/value_text.h"
#include "query/model/tables/reader.h"
#include "query/model/tree_walk.h"

namespace sensorium::query {

// Sets `row` to the printable text that `grep` searches. Reusing one string saves an allocation.
void FormatEventRow(const lang::Language& language, const trace::Event& event,
                    const std::string& qualname, Detail detail, std::string& row);

// The row of an event among others that need not be read in order. In C and C++ its largest values
// are abridged, unless that would cut `sought` from it.
std::string AbridgedEventRow(const RunHeader& run, const trace::Event& event,
                             const std::string& qualname, const std::string& sought = "");

// How much of a call a row shows.
struct RowStyle {
  size_t arguments = 4;
  Density density = {};
};

// `name(a=1, b=2)`
std::string FormatCall(const std::string& qualname, const trace::Payload& call,
                       const RowStyle& style, Abridger& abridger);

struct CallWords {
  std::string arguments;  // `(a=1, b=2)`
  std::string ending;     // `-> 3  out: n=1`, `!! Type('message')`, `(open) at L7  [untimed]`
};
CallWords WordsOfCall(const Activation& activation, const RowStyle& style, Abridger& abridger);

// `f3 e5 name(a=1) -> 2`
std::string FormatActivation(const Activation& activation, const RowStyle& style,
                             Abridger& abridger);

// Indented for its level.
std::string FormatTreeRow(const TreeRow& row, Abridger& abridger);

// A failure's text on one line of at most about `most` bytes.
std::string OneLine(const std::string& text, size_t most);

// `a=1, b=2`, all of them in full.
std::string FormatBindings(const lang::Language& language, const std::vector<trace::Value>& values);

// The result of a frame that returned.
std::string FormatResult(const lang::Language& language, const Activation& activation);

// ` [coroutine]`; empty for a plain function.
std::string KindTag(const lang::Language& language, const trace::Frame& frame);

// In words, an unwinding that no raise of the frame's own began; nothing for any other ending.
std::optional<std::string> DepartureText(const lang::Language& language,
                                         const Activation& activation);

// ` at L7`; empty without a line.
std::string AtLine(std::optional<int64_t> line);

// `t3: Suite.Name`, and its verdict.
std::string TaskLabel(const trace::Task& task);
std::string TaskVerdict(const trace::Task& task);

}  // namespace sensorium::query

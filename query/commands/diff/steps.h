// Walks the stored steps of one stream, holding one at a time.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "query/commands/diff/function_keys.h"
#include "query/commands/diff/side.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {

// A stream, and how to read it.
struct StreamView {
  // Side::CountsAround, by key. Empty unless the side counts all calls.
  std::map<int64_t, int64_t> CallsByKey() const;

  Side& side;
  const Stream& stream;
  const KeyTable& keys;
  // Events that are no steps. With any, steps are numbered only up to the first gap.
  std::unordered_set<int64_t> skipped = {};
};

struct Step {
  bool SameAs(const Step& other) const { return key == other.key && kind == other.kind; }

  int64_t number = 0;
  int64_t event_id = 0;
  int64_t code_id = 0;
  int64_t key = 0;
  trace::EventKind kind = trace::EventKind::kCall;
};

// A step as answers show it.
struct ShownStep {
  static ShownStep Of(const Side& side, const Step& step);

  // `e9 CALL    price_of  (cart.cpp)`
  std::string Text() const;

  int64_t event_id = 0;
  std::string kind;
  std::string qualname;
  std::string file;
  std::string signature = {};  // If it is overloaded.
};

// The command that shows the calls around a step.
std::string DrillCommand(const Side& side, const Step& step);

// Gives only the steps whose numbers are known, in rising order.
class StepCursor {
 public:
  explicit StepCursor(const StreamView& view);

  // Null past the last one.
  const Step* step() const { return at_end_ ? nullptr : &step_; }
  std::string_view stored_payload() const { return rows_ ? rows_->stored_payload() : ""; }
  void Next();

  // Once past the last step: how many the stream has, stored or not, if that is known.
  std::optional<int64_t> Length() const;

 private:
  EventScan* NextRow();
  void EnterStretch(const Stretch& stretch);
  void Number(int64_t event_id);

  const StreamView& view_;
  const std::vector<Stretch> stretches_;
  size_t next_stretch_ = 0;
  std::optional<EventScan> rows_;  // Of the stretch in hand.
  MarkFinder no_steps_ = MarkFinder({"apart", "inherited"});

  // What is left of the stretch's own, the nearest last.
  std::vector<Checkpoint> checkpoints_;
  std::vector<int64_t> gaps_;

  std::optional<int64_t> next_number_ = 0;
  Step step_ = {.number = -1};
  bool at_end_ = false;
};

}  // namespace sensorium::query

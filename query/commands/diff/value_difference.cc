// Walks the steps that both streams stored, and compares their payloads part by part. Two runs of
// one program have other addresses, so whatever looks like one is counted and decides nothing.

#include "query/commands/diff/value_difference.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "query/base/unescape.h"
#include "query/commands/diff/divergence.h"
#include "query/model/checkouts.h"
#include "query/trace/redact/text_spans.h"
#include "re2/re2.h"

namespace sensorium::query {
namespace {

using trace::Value;
using Kind = Value::Kind;

bool IsAddress(const Value& value) {
  // Where Linux puts a position-independent program's data, heap, mappings and stack.
  constexpr uint64_t kLowest = 0x5500'0000'0000;
  constexpr uint64_t kHighest = 0x7fff'ffff'ffff;
  static const RE2 kHex("0x[0-9a-f]+");
  uint64_t number = 0;
  if (value.kind == Kind::kFormatted) return RE2::FullMatch(value.text, kHex);
  return value.kind == Kind::kNumber && absl::SimpleAtoi(value.text, &number) &&
         number >= kLowest && number <= kHighest;
}

std::string WithoutAddresses(std::string text) {
  static const RE2 kAddress("0x0*[57][0-9a-fA-F]{11}\\b", RE2::Latin1);
  RE2::GlobalReplace(&text, kAddress, "0x");
  return text;
}

// Text that was cut at an unknown length may go on as the other does.
bool TextsDiffer(const Value& a, const Value& b) {
  const auto starts = [](const Value& cut, const Value& other) {
    return cut.kind == Kind::kText && cut.clipped && !cut.length &&
           other.text.starts_with(cut.text);
  };
  return a.text != b.text && !starts(a, b) && !starts(b, a);
}

// Raw storage, such as an arena or an unwritten buffer, holds addresses. A text that is read up to
// a NUL ends within the first of them.
bool DiffersOnlyInRawAddresses(const Value& a, const Value& b) {
  constexpr size_t kWord = 8;
  if (a.kind != Kind::kText || b.kind != Kind::kText || a.text == b.text) return false;
  const auto bytes_of = [](const Value& value) {
    return value.escaped ? text::Unescaped(value.text, text::HexEscape::kByte).value_or(value.text)
                         : value.text;
  };
  const auto is_address = [](const std::string& word) {
    static const RE2 kAddress(R"((?s).{5}[\x55-\x7f]\x00*)", RE2::Latin1);
    return RE2::FullMatch(word, kAddress) &&
           !std::ranges::all_of(word.substr(0, 6), absl::ascii_isprint);
  };
  const std::string in_a = bytes_of(a);
  const std::string in_b = bytes_of(b);
  for (size_t at = 0; at < std::max(in_a.size(), in_b.size()); at += kWord) {
    const std::string mine = in_a.substr(std::min(at, in_a.size()), kWord);
    const std::string theirs = in_b.substr(std::min(at, in_b.size()), kWord);
    if (mine == theirs) continue;
    if (!is_address(mine) && !is_address(theirs)) return false;
    if (std::min(mine.size(), theirs.size()) < kWord) return true;
  }
  return a.length == b.length;
}

struct Mismatch {
  std::string place;
  const Value* a;
  const Value* b;
};

const Value* Named(const std::vector<Value>& values, const std::string& name) {
  const auto found = std::ranges::find(values, name, &Value::name);
  return found == values.end() ? nullptr : &*found;
}

// Compares the payloads of one step. What either side did not capture is no difference.
class PayloadComparer {
 public:
  PayloadComparer(const Side& a, const Side& b, bool is_for_results)
      : meta_a_(a.recording().meta()),
        meta_b_(b.recording().meta()),
        digests_compare_(KeyIdOf(a) && KeyIdOf(a) == KeyIdOf(b)),
        is_for_results_(is_for_results) {}

  bool lacked_values() const { return lacked_values_; }
  // The places that differ, and that are no pointers but look like addresses.
  const std::vector<std::string>& address_like() const { return address_like_; }

  std::optional<Mismatch> Compare(const trace::Payload& a, const trace::Payload& b, bool is_call) {
    const bool partial = a.untimed || b.untimed || a.bindings_unread || b.bindings_unread;
    lacked_values_ = partial;
    address_like_.clear();
    if (a.result && b.result) {
      if (auto found = Compare("result", *a.result, *b.result)) return found;
    }
    const std::string prefix = is_call ? "" : "out: ";
    for (const Value& mine : a.bindings) {
      const Value* theirs = Named(b.bindings, mine.name);
      if (theirs != nullptr) {
        if (auto found = Compare(prefix + mine.name, mine, *theirs)) return found;
      } else if (!is_call && !partial && CountsAsChange(prefix, mine)) {
        return Mismatch{prefix + mine.name, &mine, nullptr};
      }
    }
    for (const Value& theirs : b.bindings) {
      if (!is_call && !partial && Named(a.bindings, theirs.name) == nullptr &&
          CountsAsChange(prefix, theirs)) {
        return Mismatch{prefix + theirs.name, nullptr, &theirs};
      }
    }
    return std::nullopt;
  }

 private:
  static trace::MaybeText KeyIdOf(const Side& side) {
    return side.recording().details().stamp().key_id;
  }

  // As `__FILE__` is in two checkouts.
  bool IsSamePath(const Value& a, const Value& b) const {
    if (a.kind != Kind::kText || b.kind != Kind::kText || meta_a_.root == meta_b_.root)
      return false;
    const std::string in_a = WithoutCheckout(a.text, meta_a_);
    const std::string in_b = WithoutCheckout(b.text, meta_b_);
    return in_a != a.text && (in_a == in_b || (a.clipped && in_b.starts_with(in_a)) ||
                              (b.clipped && in_a.starts_with(in_b)));
  }

  bool CountsAsChange(const std::string& prefix, const Value& value) {
    if (IsAddress(value) && value.kind == Kind::kNumber)
      address_like_.push_back(prefix + value.name);
    return !IsAddress(value) && !value.freed && !value.destroyed;
  }

  // NOLINTNEXTLINE(misc-no-recursion): the decoder bounds the depth.
  std::optional<Mismatch> Compare(const std::string& place, const Value& a, const Value& b) {
    Mismatch here = {place, &a, &b};
    if (a.stale && b.stale) return std::nullopt;
    const auto outlives = [](const Value& live, const Value& dead) {
      return (dead.freed || dead.destroyed) && !live.freed && !live.destroyed &&
             live.kind != Kind::kUnread && (live.kind != Kind::kObject || live.has_parts);
    };
    if (is_for_results_ && (outlives(a, b) || outlives(b, a))) return here;
    if (IsSamePath(a, b) || (is_for_results_ && DiffersOnlyInRawAddresses(a, b)))
      return std::nullopt;
    if (a.kind == Kind::kUnread || b.kind == Kind::kUnread) {
      lacked_values_ |= a.kind != b.kind;
      return std::nullopt;
    }
    if (a.withheld || b.withheld) {
      const bool compares = digests_compare_ && a.withheld && b.withheld && !a.text.empty();
      lacked_values_ |= !compares;
      return compares && a.text != b.text ? std::optional(here) : std::nullopt;
    }
    if (absl::StrContains(a.text, trace::kRedactedMarker) ||
        absl::StrContains(b.text, trace::kRedactedMarker)) {
      lacked_values_ = true;
      return trace::MayBeSameText(a.text, b.text) ? std::nullopt : std::optional(here);
    }
    // A pointer that was not followed shows as its address, so only null tells it from another.
    if (IsAddress(a) || IsAddress(b)) {
      const Value& other = IsAddress(a) ? b : a;
      const bool differs = other.kind == Kind::kNone ||
                           (other.kind == Kind::kNumber && a.kind == b.kind && !IsAddress(other));
      if (!differs && a.kind == Kind::kNumber && b.kind == Kind::kNumber && a.text != b.text)
        address_like_.push_back(place);
      return differs ? std::optional(here) : std::nullopt;
    }
    if (a.kind != b.kind || a.truth != b.truth || (a.length && b.length && a.length != b.length))
      return here;
    if (TextsDiffer(a, b)) {
      if (WithoutAddresses(a.text) != WithoutAddresses(b.text)) return here;
      address_like_.push_back(place);
    }
    for (size_t i = 0; i < std::min(a.parts.size(), b.parts.size()); ++i) {
      const Value& part = a.parts[i];
      if (part.name != b.parts[i].name)
        return part.stale || b.parts[i].stale ? std::nullopt : std::optional(here);
      std::string inner = absl::StrCat(place, ".", part.name);
      if (a.kind == Kind::kSequence) inner = absl::StrCat(place, "[", i, "]");
      if (a.kind == Kind::kMap) {
        inner = absl::StrCat(place, i % 2 == 0 ? " key " : " value ", i / 2);
      }
      if (auto found = Compare(inner, part, b.parts[i])) return found;
    }
    return std::nullopt;
  }

  const trace::RunMeta& meta_a_;
  const trace::RunMeta& meta_b_;
  bool digests_compare_;
  bool is_for_results_;  // They decide no verdict, so they may go by what is likely.
  bool lacked_values_ = false;
  std::vector<std::string> address_like_;
};

std::optional<Value> CopyOf(const Value* value) {
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

DifferingValue ValueAt(const StreamView& view, const Step& step, const Value* value) {
  return {ShownStep::Of(view.side, step), CopyOf(value), DrillCommand(view.side, step)};
}

void NoteGaps(const StreamView& a, const StreamView& b, ValueComparison& comparison) {
  if (!a.side.hashes_all_calls()) return;
  comparison.calls_not_stored +=
      std::max(a.side.CallsLeftOut(a.stream), b.side.CallsLeftOut(b.stream));
  if (comparison.rerecord_a || comparison.rerecord_b) return;
  comparison.rerecord_a = CommandToStoreWhole(a);
  comparison.rerecord_b = CommandToStoreWhole(b);
}

}  // namespace

std::optional<PlaceDifference> CompareReturns(const Side& a, const trace::Payload& of_a,
                                              const Side& b, const trace::Payload& of_b) {
  const std::optional<Mismatch> found =
      PayloadComparer(a, b, /*is_for_results=*/true).Compare(of_a, of_b, /*is_call=*/false);
  if (!found) return std::nullopt;
  return PlaceDifference{found->place, CopyOf(found->a), CopyOf(found->b)};
}

void CompareValues(const StreamView& a, const StreamView& b, int64_t common_steps,
                   ValueComparison& comparison) {
  PayloadComparer comparer(a.side, b.side, /*is_for_results=*/false);
  NoteGaps(a, b, comparison);
  for (StepCursor in_a(a), in_b(b); in_a.step() != nullptr && in_b.step() != nullptr;) {
    const Step& mine = *in_a.step();
    const Step& theirs = *in_b.step();
    if (std::max(mine.number, theirs.number) >= common_steps ||
        (comparison.first && mine.event_id >= comparison.first->a.step.event_id)) {
      return;
    }
    if (mine.number != theirs.number) {
      (mine.number < theirs.number ? in_a : in_b).Next();
      continue;
    }
    ++comparison.steps_compared;
    const std::string_view stored = in_a.stored_payload();
    if (stored != in_b.stored_payload() || stored.starts_with('#')) {
      const trace::Payload of_a = a.side.reader().ReadPayload(stored, 'e', mine.event_id);
      const trace::Payload of_b =
          b.side.reader().ReadPayload(in_b.stored_payload(), 'e', theirs.event_id);
      if (const auto found = comparer.Compare(of_a, of_b, mine.kind == trace::EventKind::kCall)) {
        comparison.first = {StreamLabel(a.stream), mine.number, found->place,
                            ValueAt(a, mine, found->a), ValueAt(b, theirs, found->b)};
        return;
      }
      if (comparer.lacked_values()) ++comparison.steps_with_missing_values;
      for (const std::string& place : comparer.address_like()) {
        if (comparison.taken_for_addresses++ == 0)
          comparison.first_taken_for_address = absl::StrCat(place, " at A's e", mine.event_id);
      }
    }
    in_a.Next();
    in_b.Next();
  }
}

}  // namespace sensorium::query

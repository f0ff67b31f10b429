// A longest common subsequence, in which two calls of one function may pair and weigh more if their
// arguments and results are the same too. Equal runs are passed over, and what lies between them
// is solved a window at a time, so the cost grows with the lists and not with their product. A
// call that is left over on both sides has moved.

#include "query/commands/diff/alignment.h"

#include <algorithm>
#include <deque>
#include <map>

namespace sensorium::query {
namespace {

constexpr size_t kWindow = 128;
constexpr int kAllEqual = 7;

int Likeness(const CallNode& a, const CallNode& b) {
  if (a.key != b.key) return 0;
  return 2 + (a.arguments == b.arguments ? 4 : 0) + (a.result == b.result ? 1 : 0);
}

class Aligner {
 public:
  std::vector<CallPair> Align(CallList a, CallList b, bool ends_align) && {
    for (PassEqualRun(a, b);
         ends_align && !a.empty() && !b.empty() && Likeness(*a.back(), *b.back()) == kAllEqual;) {
      pairs_.push_back({a.back(), b.back()});
      a = a.first(a.size() - 1);
      b = b.first(b.size() - 1);
    }
    for (; !a.empty() && !b.empty(); PassEqualRun(a, b)) SolveWindow(a, b);
    left_in_a_.insert(left_in_a_.end(), a.begin(), a.end());
    left_in_b_.insert(left_in_b_.end(), b.begin(), b.end());
    PairMovedCalls();
    std::ranges::sort(pairs_, {}, [](const CallPair& pair) { return pair.a->frame_id; });
    return std::move(pairs_);
  }

 private:
  void PassEqualRun(CallList& a, CallList& b) {
    for (; !a.empty() && !b.empty() && Likeness(*a[0], *b[0]) == kAllEqual;
         a = a.subspan(1), b = b.subspan(1))
      pairs_.push_back({a[0], b[0]});
  }

  // Takes calls off the front of one list or both.
  void SolveWindow(CallList& a, CallList& b) {
    const size_t rows = std::min(a.size(), kWindow);
    const size_t columns = std::min(b.size(), kWindow);
    scores_.assign((rows + 1) * (columns + 1), 0);
    const auto best = [&](size_t i, size_t j) -> int& { return scores_[i * (columns + 1) + j]; };
    for (size_t i = rows; i-- > 0;) {
      for (size_t j = columns; j-- > 0;)
        best(i, j) =
            std::max({best(i + 1, j), best(i, j + 1), best(i + 1, j + 1) + Likeness(*a[i], *b[j])});
    }
    // Near the window's far edge, a better partner may lie beyond it.
    const size_t last_row = rows == a.size() ? rows : rows / 2;
    const size_t last_column = columns == b.size() ? columns : columns / 2;
    size_t i = 0;
    size_t j = 0;
    while (i < last_row && j < last_column) {
      const int likeness = Likeness(*a[i], *b[j]);
      const bool can_skip_a = best(i, j) == best(i + 1, j);
      const bool can_skip_b = best(i, j) == best(i, j + 1);
      if (likeness > 0 && best(i, j) == best(i + 1, j + 1) + likeness) {
        pairs_.push_back({a[i++], b[j++]});
      } else if (can_skip_a && (!can_skip_b || a.size() - i > b.size() - j)) {
        left_in_a_.push_back(a[i++]);
      } else {
        left_in_b_.push_back(b[j++]);
      }
    }
    a = a.subspan(i);
    b = b.subspan(j);
  }

  // By its arguments, or else by being its function's only one on each side.
  void PairMovedCalls() {
    std::map<std::pair<int64_t, size_t>, std::deque<const CallNode*>> waiting;
    for (const CallNode* call : left_in_b_) waiting[{call->key, call->arguments}].push_back(call);
    std::map<int64_t, std::pair<std::vector<const CallNode*>, std::vector<const CallNode*>>> rest;
    for (const CallNode* call : left_in_a_) {
      std::deque<const CallNode*>& partners = waiting[{call->key, call->arguments}];
      if (partners.empty()) {
        rest[call->key].first.push_back(call);
      } else {
        pairs_.push_back({call, partners.front(), true});
        partners.pop_front();
      }
    }
    for (const auto& [signature, calls] : waiting)
      std::ranges::copy(calls, std::back_inserter(rest[signature.first].second));
    for (const auto& [key, sides] : rest) {
      if (sides.first.size() == 1 && sides.second.size() == 1)
        pairs_.push_back({sides.first[0], sides.second[0], true});
    }
  }

  std::vector<CallPair> pairs_;
  std::vector<const CallNode*> left_in_a_;
  std::vector<const CallNode*> left_in_b_;
  std::vector<int> scores_;
};

}  // namespace

std::vector<CallPair> AlignCalls(CallList a, CallList b, bool ends_align) {
  return a.empty() || b.empty() ? std::vector<CallPair>() : Aligner().Align(a, b, ends_align);
}

}  // namespace sensorium::query

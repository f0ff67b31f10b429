#include "query/format/budgeted_text.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_join.h"
#include "query/base/utf8.h"

namespace sensorium::query {
namespace {

// After the first part that does not fit, this many smaller ones may be tried in vain.
constexpr size_t kMostMisses = 10;

// Below this budget the last line gives only a total.
constexpr size_t kRoomForDetails = 1000;

std::string CountsText(const std::map<std::string, size_t>& by_noun, size_t budget) {
  std::vector<std::string> counts;
  size_t total = 0;
  for (const auto& [noun, count] : by_noun) {
    counts.push_back(absl::StrCat(count, " ", noun, count == 1 ? "" : "s"));
    total += count;
  }
  return budget < kRoomForDetails ? absl::StrCat(total, " rows") : absl::StrJoin(counts, ", ");
}

}  // namespace

bool BudgetedText::Offer(int priority, const char* noun) {
  const size_t index = priorities_.size();
  priorities_.push_back(priority);
  if (index >= accepted_.size() || !accepted_[index]) {
    HoldBack(1, noun);
    return false;
  }
  if (!heading_.empty()) page_.Line(std::exchange(heading_, {}));
  return true;
}

void BudgetedText::HoldBack(size_t count, const char* noun) {
  if (count > 0) held_back_[noun] += count;
}

void BudgetedText::PassOver(size_t count, const char* noun) {
  if (count > 0) passed_over_[noun] += count;
}

std::string BudgetedText::Finish(size_t budget) && {
  std::vector<std::string> parts;
  if (!held_back_.empty())
    parts.push_back(absl::StrCat(CountsText(held_back_, budget), " (--budget ", budget, ")"));
  if (!passed_over_.empty()) parts.push_back(CountsText(passed_over_, budget));
  if (!parts.empty()) page_.Line("held back: ", absl::StrJoin(parts, "; "));
  return std::move(page_).Text();
}

std::string BudgetedText::Fit(size_t budget, const std::function<void(BudgetedText&)>& write) {
  std::vector<bool> accepted;
  std::vector<int> priorities;
  const auto attempt = [&] {
    BudgetedText page(accepted);
    write(page);
    priorities = page.priorities_;
    return std::move(page).Finish(budget);
  };
  std::string best = attempt();
  if (best.size() > budget) return absl::StrCat(std::string(Utf8Prefix(best, budget - 1)), "\n");
  const auto improves = [&] {
    std::string text = attempt();
    if (text.size() > budget) return false;
    best = std::move(text);
    return true;
  };

  std::vector<size_t> order(priorities.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(priorities[i], i); });
  accepted.resize(order.size());
  const auto accept_first = [&](size_t count) {
    for (size_t place = 0; place < order.size(); ++place) accepted[order[place]] = place < count;
  };
  size_t fitting = 0;
  for (size_t most = order.size(), count = most; fitting < most; count = (fitting + most + 1) / 2) {
    accept_first(count);
    improves() ? fitting = count : most = count - 1;
  }
  accept_first(fitting);
  for (size_t place = fitting + 1, misses = 0; place < order.size() && misses < kMostMisses;
       ++place) {
    accepted[order[place]] = true;
    if (improves()) continue;
    accepted[order[place]] = false;
    ++misses;
  }
  return best;
}

}  // namespace sensorium::query

#include "query/format/budgeted_text.h"

#include "absl/strings/str_join.h"
#include "query/base/list.h"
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
  if (refused_.contains(offered_.emplace_back(priority, noun, alike_[{priority, noun}]++))) {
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
  std::set<Part> refused;
  BudgetedText whole(refused);
  write(whole);
  std::multimap<int, Part> by_priority;  // Equals stay in the order of their offers.
  for (const Part& part : whole.offered_) by_priority.emplace(std::get<int>(part), part);
  std::string best = std::move(whole).Finish(budget);
  if (best.size() <= budget) return best;
  const auto attempt = [&] {
    BudgetedText page(refused);
    write(page);
    return std::move(page).Finish(budget);
  };
  const auto order = Mapped(by_priority, [](const auto& ranked) { return ranked.second; });
  const auto accept_first = [&](ptrdiff_t count) {
    refused = {order.begin() + count, order.end()};
  };
  accept_first(0);
  best = attempt();
  if (best.size() > budget) return absl::StrCat(std::string(Utf8Prefix(best, budget - 1)), "\n");
  const auto improves = [&] {
    std::string text = attempt();
    if (text.size() > budget) return false;
    best = std::move(text);
    return true;
  };

  ptrdiff_t fitting = 0;
  for (ptrdiff_t most = std::ssize(order) - 1; fitting < most;) {
    const ptrdiff_t count = (fitting + most + 1) / 2;
    accept_first(count);
    improves() ? fitting = count : most = count - 1;
  }
  accept_first(fitting);
  for (size_t place = fitting + 1, misses = 0; place < order.size() && misses < kMostMisses;
       ++place) {
    refused.erase(order[place]);
    if (improves()) continue;
    refused.insert(order[place]);
    ++misses;
  }
  return best;
}

}  // namespace sensorium::query

// Fits an answer into a number of bytes by leaving out its least important parts.
//
// How a row is abridged depends on the rows above it, so the size of a choice is known only by
// writing it. The writer is therefore called many times: first with every part accepted, and later
// it may offer fewer, as when one part makes sense only under another.

#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "query/format/answer_text.h"

namespace sensorium::query {

class BudgetedText {
 public:
  // The text that `write` makes, with a last line that counts what is missing from it.
  static std::string Fit(size_t budget, const std::function<void(BudgetedText&)>& write);

  // For what is never left out, and for the parts that Offer accepts.
  AnswerText& page() { return page_; }

  // Written above the next part that is accepted, unless another heading comes first.
  void Heading(std::string heading) { heading_ = std::move(heading); }

  // Whether to write a part. Lower priorities are kept longer. `noun` is what to count it as.
  bool Offer(int priority, const char* noun);

  // Counts what there was no room even to offer.
  void HoldBack(size_t count, const char* noun);

  // Counts what is left out for another reason than the budget.
  void PassOver(size_t count, const char* noun);

 private:
  // Its priority, its noun, and how many with both of those came before it.
  using Part = std::tuple<int, std::string_view, size_t>;

  explicit BudgetedText(const std::set<Part>& refused) : refused_(refused) {}

  std::string Finish(size_t budget) &&;

  const std::set<Part>& refused_;
  std::vector<Part> offered_;
  std::map<std::pair<int, std::string_view>, size_t> alike_;
  std::map<std::string, size_t> held_back_;
  std::map<std::string, size_t> passed_over_;
  std::string heading_;
  AnswerText page_;
};

}  // namespace sensorium::query

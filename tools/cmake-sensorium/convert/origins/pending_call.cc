// What an unlogged call returns or changes is taken to depend on all that it was given. Two cases
// are common enough to do better. Bytes that are a copy of one of its texts keep their origins one
// by one, as for strcpy and std::string::append. And a call that is given two texts probably
// compares them, so the place where they first differ is what decided its result.
#include "tools/cmake-sensorium/convert/origins/pending_call.h"

#include <algorithm>

namespace sensorium::convert {

using trace::Origin;

namespace {

bool IsText(const PendingCall::Loan& loan) {
  return (loan.step->flags & abi::kIsObject) == 0 || (loan.step->flags & abi::kMayBeString) != 0;
}

size_t CommonLength(std::string_view one, std::string_view other) {
  return std::ranges::mismatch(one, other).in1 - one.begin();
}

}  // namespace

void PendingCall::FindFirstDifference(OriginLog& log) {
  first_difference = {};
  std::vector<const Loan*> texts;
  for (const Loan& loan : loans) {
    if (IsText(loan) && texts.size() < 2) texts.push_back(&loan);
  }
  if (texts.size() < 2) return;
  const size_t same = CommonLength(texts[0]->values, texts[1]->values);
  if (same == std::min(texts[0]->values.size(), texts[1]->values.size())) return;
  for (const Loan* text : texts)
    first_difference.Add(log.WriterOf(text->address + same), Role::kValue);
  // A part that is missing would have come after this.
  for (const Loan* text : texts) {
    if (same > 0) first_difference.Add(log.WriterOf(text->address + same - 1), Role::kChoice);
  }
}

Sources PendingCall::Inputs() const {
  Sources inputs = first_difference;
  inputs.Add(AllInputs(nullptr, inputs.inputs().empty() ? Role::kValue : Role::kAddress),
             Role::kValue);
  return inputs;
}

Sources PendingCall::AllInputs(const Loan* except, Role of_loans) const {
  Sources inputs;
  for (const Loan& loan : loans) {
    if (&loan != except) inputs.Add(loan.read, of_loans);
  }
  for (uint32_t index = 0; index < arguments.size(); ++index) {
    const bool is_lent = std::ranges::any_of(loans, [&](const Loan& loan) {
      return loan.step->detail == index && !loan.read.inputs().empty();
    });
    inputs.Add(arguments[index], is_lent ? Role::kAddress : Role::kValue);
  }
  return inputs;
}

void PendingCall::ApplyChange(OriginLog& log, Origin origin, const abi::LentChange& change,
                              std::string_view now, std::string_view was) const {
  const abi::AccessRange& range = change.range;
  if (change.kind == abi::ChangeKind::kMoved) {
    origin.flags |= Origin::kIsMove;
    return log.Copy(origin, {range.address, range.size}, range.source, {});
  }
  const auto own = std::ranges::find_if(loans, [&](const Loan& loan) {
    return IsText(loan) && range.address - loan.address <= loan.size;
  });
  const auto write = [&](uint64_t offset, uint64_t size) {
    const Region region = {range.address + offset, size, now.substr(offset, size)};
    const std::string_view text = region.values.substr(0, region.values.find('\0'));
    for (const Loan& loan : loans) {
      if (text.empty() || text.size() + 1 < region.values.size() || !IsText(loan) ||
          !loan.values.starts_with(text) || (own != loans.end() && &loan == &*own))
        continue;
      Sources others = control;
      for (const Sources& argument : arguments) others.Add(argument, Role::kAddress);
      const uint64_t copied = text.size() == region.values.size() ? size : text.size();
      log.Copy(origin, {region.address, copied}, loan.address, others);
      return log.Write(origin,
                       {region.address + copied, size - copied, region.values.substr(text.size())},
                       others);
    }
    Sources inputs = AllInputs(own == loans.end() ? nullptr : &*own, Role::kValue);
    inputs.Add(control, Role::kChoice);
    log.Write(origin, region, inputs);
  };
  if (change.kind != abi::ChangeKind::kDiffering) return write(0, range.size);
  // Another thread, or a function that was called back, may have logged the change itself.
  const auto is_changed = [&](size_t index) {
    return now[index] != was[index] &&
           !log.WasWrittenSince(first_origin, range.address + index, now[index]);
  };
  const bool is_one_text = now.find('\0') >= now.size() - 1;
  for (size_t first = 0; first < now.size(); ++first) {
    if (!is_changed(first)) continue;
    size_t end = is_one_text ? now.size() : first + 1;
    while (end < now.size() && is_changed(end)) ++end;
    write(first, end - first);
    first = end - 1;
  }
}

}  // namespace sensorium::convert

#include "query/experiment/report.h"

#include <unistd.h>

#include <algorithm>

#include "query/base/utf8.h"

namespace sensorium::experiment {
namespace {

using abi::Experiment;

// What the file lacks reads as zeros.
template <typename T>
std::vector<T> ReadArray(const UniqueFd& file, size_t offset, size_t count) {
  std::vector<T> items(count);
  if (pread(file.get(), items.data(), count * sizeof(T), static_cast<off_t>(offset)) < 0)
    items.assign(count, T());
  return items;
}

class ReportText {
 public:
  ReportText(const UniqueFd& file, size_t size)
      : bytes_(ReadArray<char>(file, offsetof(Experiment, text),
                               std::min(size + 2, sizeof Experiment::text))) {
    bytes_.push_back('\0');
  }

  std::string At(size_t offset) const { return &bytes_[std::min(offset, bytes_.size() - 1)]; }

  Location At(const abi::ReportedPlace& place) const {
    const std::string function = At(place.names);
    return {AsUtf8(function), At(place.names + function.size() + 1), place.line};
  }

 private:
  std::vector<char> bytes_;
};

// The evaluations of several copies may alternate, so which one first went a way is then a guess.
void Merge(const abi::Visit& copy, Visit& visit) {
  const uint64_t earlier = visit.Evaluations();
  for (size_t way = 0; way < 2; ++way) {
    visit.counts[way] += copy.counts[way];
    if (copy.first_time[way] == 0 ||
        (visit.first_time[way] != 0 && visit.first_time[way] < copy.first_time[way])) {
      continue;
    }
    visit.first_time[way] = copy.first_time[way];
    visit.first_nth[way] = earlier + copy.first_nth[way];
  }
  visit.last_time = std::max(visit.last_time, copy.last_time);
}

std::vector<Visit> ReadVisits(const UniqueFd& file, size_t count, const ReportText& text) {
  std::vector<Visit> visits;
  std::map<SourcePoint, size_t> indexes;
  for (const abi::Visit& copy :
       ReadArray<abi::Visit>(file, offsetof(Experiment, visits),
                             std::min(count, sizeof Experiment::visits / sizeof(abi::Visit)))) {
    const Location where = text.At(copy.place);
    const SourcePoint point = {where.file, where.line, copy.column, copy.kind};
    const auto [index, is_new] = indexes.try_emplace(point, visits.size());
    if (is_new) {
      visits.push_back(
          {point, where.function, AsUtf8(text.At(copy.name)), copy.scalar, copy.is_test_code});
    }
    Merge(copy, visits[index->second]);
  }
  return visits;
}

}  // namespace

abi::ExperimentReport ReadFacts(const UniqueFd& file) {
  return ReadArray<abi::ExperimentReport>(file, offsetof(Experiment, report), 1).front();
}

Report Report::Read(const UniqueFd& file, ProtectedEnd end) {
  Report report;
  report.end = std::move(end);
  report.facts = ReadFacts(file);
  const ReportText text(file, report.facts.text_size);
  report.failure = text.At(report.facts.failure);
  report.changed_at = text.At(report.facts.changed_at);
  report.variable = AsUtf8(text.At(report.facts.variable));
  for (const abi::CheckCount& check :
       ReadArray<abi::CheckCount>(file, offsetof(Experiment, checks),
                                  sizeof Experiment::checks / sizeof(abi::CheckCount))) {
    if (check.key != 0) report.checks[check.key] = check.count;
  }
  report.visits = ReadVisits(file, report.facts.visit_count, text);
  return report;
}

uint64_t Report::TimesMade(const abi::CheckCount& check) const {
  const auto found = checks.find(check.key);
  return found == checks.end() ? 0 : found->second;
}

}  // namespace sensorium::experiment

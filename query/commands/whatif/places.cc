#include "query/commands/whatif/places.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "query/base/list.h"
#include "re2/re2.h"

namespace sensorium::query {
namespace {

using experiment::Visit;

constexpr size_t kMostCandidates = 8;

const char* NounOf(abi::PointKind kind) {
  if (kind == abi::PointKind::kCondition) return "condition";
  return kind == abi::PointKind::kCall ? "call whose result is unused"
                                       : "call whose scalar result is used";
}

// The files that have this very name if there are any, or else those whose paths end so.
std::vector<const Visit*> VisitsInFile(const std::vector<Visit>& visits, const std::string& name,
                                       abi::PointKind kind, const ExperimentSetup& setup) {
  const std::string tail = "/" + fs::path(name).lexically_normal().string();
  const std::string from_here = Resolved(name);
  std::map<std::string, int> fits;  // By file.
  std::vector<const Visit*> found[2];
  for (const Visit& visit : visits) {
    const std::string& file = visit.point.file;
    const auto [fit, is_new] = fits.try_emplace(file, -1);
    if (is_new && (file.ends_with(tail) || file == from_here))
      fit->second = "/" + setup.ShortPathOf(file) == tail ? 0 : 1;
    if (fit->second >= 0 && visit.point.kind == kind) found[fit->second].push_back(&visit);
  }
  return found[found[0].empty() ? 1 : 0];
}

std::string ListOf(const std::vector<const Visit*>& candidates, const ExperimentSetup& setup) {
  return text::ShortList(Mapped(candidates,
                                [&](const Visit* visit) {
                                  return absl::StrCat(setup.ShortPathOf(visit->point.file), ":",
                                                      visit->point.line, ":", visit->point.column,
                                                      visit->name.empty() ? "" : " ", visit->name);
                                }),
                         kMostCandidates);
}

}  // namespace

absl::StatusOr<WantedPlace> WantedPlace::Parse(const std::string& text) {
  static const RE2 kPlace(R"((.+?):([1-9]\d{0,8})(?::(\d{1,5}))?)", RE2::Latin1);
  WantedPlace place;
  std::string column;
  if (!RE2::FullMatch(text, kPlace, &place.file, &place.line, &column)) {
    return absl::InvalidArgumentError(
        absl::StrCat("--at takes FILE:LINE or FILE:LINE:COLUMN, not '", text, "'"));
  }
  if (int64_t number = 0; absl::SimpleAtoi(column, &number)) place.column = number;
  return place;
}

absl::StatusOr<const Visit*> FindVisit(const std::vector<Visit>& visits, const WantedPlace& wanted,
                                       abi::PointKind kind, const ExperimentSetup& setup) {
  std::vector<const Visit*> in_file = VisitsInFile(visits, wanted.file, kind, setup);
  std::vector<const Visit*> there;
  std::ranges::copy_if(in_file, std::back_inserter(there), [&](const Visit* visit) {
    return visit->point.line == wanted.line &&
           wanted.column.value_or(visit->point.column) == visit->point.column;
  });
  if (there.size() == 1) return there.front();
  const std::string where = absl::StrCat(wanted.file, ":", wanted.line,
                                         wanted.column ? absl::StrCat(":", *wanted.column) : "");
  if (!there.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(where, " is ambiguous, since the case reached ", there.size(),
                     " such places there; name one of: ", ListOf(there, setup)));
  }
  if (in_file.empty()) {
    std::set<std::string> files;
    for (const Visit& visit : visits) {
      if (visit.point.kind == kind) files.insert(visit.point.file);
    }
    const auto names =
        Mapped(files, [&](const std::string& file) { return setup.ShortPathOf(file); });
    return absl::NotFoundError(absl::StrCat(
        "the case never reached a ", NounOf(kind), " in ", wanted.file,
        files.empty() ? "" : "; it did in: ", text::ShortList(names, kMostCandidates)));
  }
  std::ranges::sort(in_file, {}, [&](const Visit* visit) {
    return std::pair(std::abs(visit->point.line - wanted.line), visit->point);
  });
  return absl::NotFoundError(absl::StrCat("the case never reached a ", NounOf(kind), " at ", where,
                                          "; the nearest that it did: ", ListOf(in_file, setup)));
}

std::string SpellPlace(const std::vector<Visit>& visits, const Visit& visit,
                       const ExperimentSetup& setup) {
  const experiment::SourcePoint& point = visit.point;
  const bool shares_line = std::ranges::any_of(visits, [&](const Visit& other) {
    return other.point.line == point.line && other.point.kind == point.kind &&
           other.point.column != point.column && other.point.file == point.file;
  });
  return absl::StrCat(setup.ShortPathOf(point.file), ":", point.line,
                      shares_line ? absl::StrCat(":", point.column) : "");
}

std::optional<uint64_t> ParseScalar(const std::string& text, abi::Scalar scalar) {
  if (double real = 0; scalar == abi::Scalar::kReal)
    return absl::SimpleAtod(text, &real) ? std::optional(std::bit_cast<uint64_t>(real))
                                         : std::nullopt;
  if (text == "0" || text == "false" || text == "null" || text == "nullptr" || text == "NULL")
    return 0;
  if (scalar == abi::Scalar::kPointer) return std::nullopt;
  if (text == "1" || text == "true") return 1;
  if (scalar == abi::Scalar::kBool) return std::nullopt;
  if (text.size() == 3 && text.front() == '\'' && text.back() == '\'') return text[1];
  uint64_t word = 0;
  if (text.starts_with("0x") ? absl::SimpleHexAtoi(text, &word) : absl::SimpleAtoi(text, &word))
    return word;
  int64_t negative = 0;
  return absl::SimpleAtoi(text, &negative) ? std::optional<uint64_t>(negative) : std::nullopt;
}

std::string SpellScalar(uint64_t word, abi::Scalar scalar) {
  if (scalar == abi::Scalar::kPointer) return "nullptr";
  if (scalar == abi::Scalar::kBool) return (word & 1) != 0 ? "true" : "false";
  if (scalar != abi::Scalar::kReal) return absl::StrCat(static_cast<int64_t>(word));
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), std::bit_cast<double>(word)).ptr};
}

}  // namespace sensorium::query

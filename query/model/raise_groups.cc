#include "query/model/raise_groups.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "query/model/language/value_text.h"

namespace sensorium::query {
namespace {

// `caught in f12` becomes `caught in f`.
std::string WithoutIds(const std::string& text) {
  std::string masked;
  for (const char c : text) {
    const bool continues_id = masked.ends_with(" e") || masked.ends_with(" f");
    if (!continues_id || !absl::ascii_isdigit(c)) masked += c;
  }
  return masked;
}

// Code ids differ between processes, so a site is spelled out.
std::string SiteOf(Recording& recording, trace::OptionalInt code_id, trace::OptionalInt line) {
  if (!code_id || *code_id == 0) return "";
  const trace::Code& code = recording.reader().CodeOf(*code_id);
  return absl::StrCat(code.file, ":", line.value_or(0), " ", code.qualname);
}

std::string MessageOf(const lang::Language& language, const trace::Payload& payload) {
  std::string message;
  if (payload.exception) AppendException(language, *payload.exception, message);
  if (payload.result) AppendValue(language, *payload.result, Detail::kBrief, message);
  return message;
}

}  // namespace

RaiseGroup& RaiseGroups::Add(Recording& recording, const lang::Raise& raise) {
  const lang::Verdict& verdict = raise.verdict;
  const std::string origin = SiteOf(recording, raise.origin.code_id, raise.origin.line);
  std::string key =
      absl::StrCat(static_cast<int>(verdict.disposition), "\n", verdict.reason, "\n",
                   verdict.at ? SiteOf(recording, verdict.at->code_id, verdict.at->line) : origin,
                   "\n", WithoutIds(verdict.evidence));
  // The functions passed through make the route; members may still differ in origin, line and way.
  std::string exact_route;
  for (const lang::Place& hop : raise.route) {
    if (hop.how.empty() || hop.event_id != raise.origin.id)
      absl::StrAppend(&key, "\n", hop.qualname);
    if (!hop.how.empty())
      absl::StrAppend(&exact_route, SiteOf(recording, hop.code_id, hop.line), hop.how, "\n");
  }
  if (!recording.language().raise_rules().groups_shapes) key = absl::StrCat(shapes_.size());

  const auto [entry, is_new] = index_.emplace(std::move(key), shapes_.size());
  if (is_new) shapes_.push_back({raise, recording.header().id});
  RaiseGroup& shape = shapes_[entry->second];
  ++shape.count;
  if (shape.origin_ids.size() < RaiseGroup::kOriginsListed)
    shape.origin_ids.push_back(raise.origin.id);
  shape.runs.insert(recording.header().id);
  shape.origins.insert(origin);
  shape.routes.insert(std::move(exact_route));
  shape.messages.insert(MessageOf(recording.language(), raise.origin.payload));
  std::string successor;
  if (verdict.successor) AppendException(recording.language(), *verdict.successor, successor);
  shape.details.insert(successor);
  return shape;
}

}  // namespace sensorium::query

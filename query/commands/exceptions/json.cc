#include "query/commands/exceptions/exceptions.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const Uncaught& uncaught, JsonObject& out) {
  out.Type("Uncaught", "What ended a process");
  out.Field("run", uncaught.run);
  out.Field("exception", uncaught.exception);
}

static void Describe(const lang::Aside& aside, JsonObject& out) {
  out.Type("Note", "What is counted or noted, and not judged");
  out.Field("label", aside.label);
  out.Sparse("count", aside.count);
  out.Sparse("meaning", aside.meaning);
  out.Field("items", aside.items);
}

void Describe(const ExceptionsAnswer& answer, JsonObject& out) {
  const auto tally = CountsByName(answer.tally);
  std::map<std::string, int64_t> reasons;
  for (const auto& [reason, count] : answer.ambiguous_by_reason) reasons[reason] = count;
  out.Type("ExceptionsAnswer", "What became of each raise");
  AddAskedRuns(answer.asked, out);
  out.Field("uncaught", answer.uncaught);
  out.Field("notes", answer.asides);
  out.Field("raised", Unless(answer.asked, answer.raised));
  out.Field("skipped", Unless(answer.asked, answer.skipped), "By --after");
  out.Field("dispositions", Unless(answer.asked, tally));
  out.Sparse("ambiguous_by_reason", reasons);
  out.Sparse("rows_not_stored", answer.rows_not_stored, "Raises and catches that were left out");
  out.Field("groups", answer.page);
  out.Field("groups_omitted", answer.shapes_omitted);
  out.Sparse("continuation", answer.continuation, kContinuation);
  out.Field("shortfall", answer.shortfall);
}

}  // namespace sensorium::query

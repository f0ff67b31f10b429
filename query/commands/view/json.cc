#include "query/commands/view/view.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const picture::SourceFile& file, JsonObject& out) {
  out.Type("SourceFile", "Whether the page shows a file's source");
  out.Field("path", file.path);
  out.Field("state", JsonChoice(file.state));
}

void Describe(const ViewAnswer& answer, JsonObject& out) {
  const PageTally& tally = answer.tally;
  out.Type("ViewAnswer", "What the page holds, and what was left out");
  out.Field("run", answer.run);
  out.Field("path", answer.file.path);
  out.Field("bytes", answer.file.bytes);
  out.Field("opens_at", tally.opens_at, "The test that failed, and how");
  out.Field("rows", tally.rows, "Of the call tree");
  out.Field("rows_left_out", tally.rows_left_out, "Stored, but beyond --limit");
  out.Field("abridged_rows", tally.abridged_rows, "They lack their whole values");
  out.Field("sources", tally.sources);
}

}  // namespace sensorium::query

#include "query/format/leak_report.h"

#include <algorithm>

#include "query/format/json_parts.h"

namespace sensorium::query {
namespace {

constexpr size_t kLeaksOffered = 5;

std::string AllocatingCallText(const AllocatingCall& call) {
  return absl::StrCat("f", call.frame_id, " ", call.function, " at ", call.file,
                      call.line ? absl::StrCat(":", *call.line) : "");
}

// A long stack keeps its outer calls, and the innermost of each file: an allocator's layers would
// otherwise hide who asked for the block.
void WriteLeak(const Leak& leak, AnswerText& page) {
  constexpr size_t kOuterCalls = 4;
  page.Line("  ", leak.bytes, " bytes in ", leak.blocks, " block(s), by ",
            AllocatingCallText(leak.stack.front()), leak.task ? ", in " + *leak.task : "");
  size_t folded = 0;
  for (size_t index = 1; index < leak.stack.size(); ++index) {
    const AllocatingCall& call = leak.stack[index];
    if (index + kOuterCalls < leak.stack.size() && call.file == leak.stack[index - 1].file) {
      ++folded;
      continue;
    }
    page.Line("    from ", AllocatingCallText(call),
              folded > 0 ? absl::StrCat(", through ", folded, " more") : "");
    folded = 0;
  }
  if (leak.is_named) return;
  if (leak.given_to) page.Line("    passed to ", *leak.given_to, ", and still not freed");
  if (leak.is_freed_after_failure) {
    page.Line("    freed only after the failure");
  } else if (leak.may_be_freed_unseen) {
    page.Line("    a later free may have been missed");
  }
}

}  // namespace

void WriteLeaks(const Leaks& leaks, int priority, BudgetedText& text) {
  AnswerText& page = text.page();
  if (!leaks.heap_was_seen) {
    return page.Line("allocated and not freed: unknown, since this trace has no allocations");
  }
  page.Line("allocated and not freed", leaks.found.empty()
                                           ? ": no block that a stored call took from malloc or new"
                                           : ", in bytes from malloc:");
  for (size_t index = 0; index < std::min(leaks.found.size(), kLeaksOffered); ++index) {
    if (index == 0 || text.Offer(priority, "leak")) WriteLeak(leaks.found[index], page);
  }
  if (leaks.found.size() > kLeaksOffered) text.PassOver(leaks.found.size() - kLeaksOffered, "leak");
  if (leaks.other_blocks > 0)
    page.Line("  and ", leaks.other_blocks, " other block(s), less likely to be the leak");
  if (leaks.shortfall) WriteShortfall(*leaks.shortfall, page);
}

static void Describe(const AllocatingCall& call, JsonObject& out) {
  out.Type("AllocatingCall", "A call that was open at an allocation");
  out.Field("frame_id", call.frame_id);
  out.Field("function", call.function);
  out.Field("file", call.file);
  out.Field("line", call.line);
}

static void Describe(const Leak& leak, JsonObject& out) {
  out.Type("Leak", "The blocks that one chain of calls allocated, and that were not freed");
  out.Field("blocks", leak.blocks);
  out.Field("bytes", leak.bytes, "As malloc was asked for them");
  out.Field("after_event_id", leak.after_event_id, "Of the first block, as is the stack");
  out.Field("stack", leak.stack, "Innermost first");
  out.Field("task", leak.task, "Unless it is the failing case");
  out.Sparse("named", leak.is_named, "The complaint has its address, size or line");
  out.Sparse("may_be_freed_unseen", leak.may_be_freed_unseen);
  out.Sparse("freed_after_failure", leak.is_freed_after_failure);
  out.Field("given_to", leak.given_to, "A call that by its name should have freed it");
}

void Describe(const Leaks& leaks, JsonObject& out) {
  out.Type("Leaks", "What was allocated and not freed");
  out.Field("found", leaks.found, "The largest first");
  out.Sparse("other_blocks", leaks.other_blocks, "Not freed either, but less likely to be leaks");
  out.Field("heap_was_seen", leaks.heap_was_seen);
  out.Field("shortfall", leaks.shortfall);
}

}  // namespace sensorium::query

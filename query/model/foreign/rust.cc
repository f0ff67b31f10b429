// Traces of Rust programs, and what became of their raises.
//
// The unit is a chain: the rows that one `Err` left on its way. The recorder saw how each chain
// ended and wrote that on its last row, so it is read here and never worked out again.

#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/model/foreign/foreign.h"
#include "query/model/language/raise_rows.h"

namespace sensorium::lang {
namespace {

using trace::Event;
using trace::EventKind;
using trace::Frame;

using Chain = std::vector<const Event*>;

constexpr std::pair<std::string_view, const char*> kUndecidedTerminals[] = {
    {"ambiguous_escaped", "the error was kept, so what became of it is out of sight"},
    {"merged", "two errors overlapped, and their rows cannot be told apart"},
    {"handled_then_failed", "a frame absorbed it and then failed, perhaps because of it"},
    {"left_thread", "it left its thread, and was not followed further"},
    {"", "its last row does not say how it ended"},
};

trace::ChainLink LinkOf(const Event& event) {
  return event.payload.chain.value_or(trace::ChainLink());
}

std::vector<Chain> ChainsOf(const RaiseRows& rows) {
  std::vector<Chain> chains;
  std::map<std::pair<int64_t, int64_t>, size_t> by_thread_and_serial;
  for (const Event& event : rows.events()) {
    if (ExceptionOf(event).kind != "err") continue;
    size_t index = chains.size();
    if (const trace::OptionalInt serial = LinkOf(event).serial) {
      index =
          by_thread_and_serial.emplace(std::pair(event.thread_id, *serial), index).first->second;
    }
    if (index == chains.size()) chains.emplace_back();
    chains[index].push_back(&event);
  }
  return chains;
}

// The code objects that the site table gives this mark: `test` or `main`.
std::set<int64_t> CodeMarked(trace::Reader& reader, const char* mark) {
  std::multimap<std::string, std::string> files;  // By qualname.
  for (const JsonNode& site : (*reader.meta().stored)["sites"]) {
    if (site[mark].IsTrue())
      files.emplace(trace::InWords(site["qualname"]), trace::InWords(site["file"]));
  }
  std::set<int64_t> ids;
  for (const auto& [id, code] : reader.AllCode()) {
    for (auto [site, end] = files.equal_range(code.qualname); site != end; ++site) {
      if (code.file == site->second || code.file.ends_with("/" + site->second)) ids.insert(id);
    }
  }
  return ids;
}

class RustVerdicts {
 public:
  explicit RustVerdicts(trace::Reader& reader)
      : rows_(reader), tests_(CodeMarked(reader, "test")), mains_(CodeMarked(reader, "main")) {}

  void Visit(EventRange range, Language::RaiseVisitor visit) {
    for (const Chain& chain : ChainsOf(rows_)) {
      if (!range.Holds(chain.front()->id)) continue;
      Raise raise = rows_.RaiseOf(*chain.front(), VerdictOn(chain));
      if (chain.size() > 1) {
        for (const Event* event : chain) {
          raise.route.emplace_back(rows_.PlaceOf(*event)).how =
              HowOf(*event) +
              (LinkOf(*event).translated ? ", translated to " + ExceptionOf(*event).type : "");
        }
      }
      visit(raise);
    }
  }

 private:
  static std::string HowOf(const Event& event) {
    return event.payload.how.empty() ? "?" : event.payload.how;
  }

  std::string FrameText(const Event& event) {
    const std::optional<Frame> frame = rows_.FrameOf(event);
    return frame ? rows_.Label(*frame) : "a frame that was not recorded";
  }

  Verdict VerdictOn(const Chain& chain) {
    const Event& last = *chain.back();
    const std::string terminal = LinkOf(last).terminal;
    if (terminal == "swallowed_candidate") {
      return {Disposition::kSwallowed, HowOf(last), rows_.PlaceOf(last),
              absl::StrCat("absorbed by ", HowOf(last), " in ", FrameText(last),
                           ", which then returned ok")};
    }
    if (terminal == "panicked") return Panicked(last);
    if (terminal == "returned_to_harness") {
      const int64_t code_id = last.code_id.value_or(0);
      const char* role = tests_.contains(code_id)   ? "the test "
                         : mains_.contains(code_id) ? "the main function "
                                                    : "";
      return {Disposition::kReturnedToHarness,
              terminal,
              {},
              absl::StrCat("it was returned to the harness by ", role, FrameText(last))};
    }
    if (terminal == "propagated") {
      return {Disposition::kPropagated,
              terminal,
              {},
              absl::StrCat("still open when its thread ended, after ",
                           LinkOf(last).hop.value_or(std::ssize(chain)), " hop(s)")};
    }
    return Undecided(last, terminal);
  }

  Verdict Panicked(const Event& last) {
    std::optional<Frame> frame = rows_.FrameOf(last);
    while (frame && frame->closed_by != trace::ClosedBy::kUnwind) frame = rows_.ParentOf(*frame);
    if (!frame)
      return {Disposition::kPanicked,
              "panic",
              {},
              "the frame that held it then panicked, but is not on record"};
    return {Disposition::kPanicked,
            "panic",
            {},
            absl::StrCat("whether it was the cause is not recorded, but ", rows_.Label(*frame),
                         " held it and then ended in"),
            frame->unwound_by.value_or(trace::Exception())};
  }

  Verdict Undecided(const Event& last, const std::string& terminal) {
    std::string evidence = "an ending that this sensorium does not know";
    for (const auto& [word, meaning] : kUndecidedTerminals) {
      if (word == terminal) evidence = meaning;
    }
    const std::string reason = terminal.empty() ? "no terminal" : terminal;
    if (last.kind != EventKind::kHandled) return Ambiguous(reason, {}, evidence);
    return Ambiguous(reason, rows_.PlaceOf(last),
                     absl::StrCat(HowOf(last), " in ", FrameText(last), ": ", evidence));
  }

  RaiseRows rows_;
  std::set<int64_t> tests_;
  std::set<int64_t> mains_;
};

// A panic whose RAISE was not written still shows in the frames that it unwound.
int64_t CountPanics(trace::Reader& reader) {
  int64_t panics = 0;
  std::set<std::pair<int64_t, trace::OptionalInt>> seen;
  const RaiseRows rows(reader);
  for (const Event& event : rows.events()) {
    if (event.kind != EventKind::kRaise || ExceptionOf(event).kind != "panic") continue;
    ++panics;
    seen.emplace(event.thread_id, ExceptionOf(event).serial);
  }
  for (trace::Statement row = reader.database().Prepare(
           "SELECT DISTINCT thread_id, unwind_exc FROM frames WHERE unwind_exc IS NOT NULL");
       row.Step();) {
    const std::optional<trace::Exception> cause = trace::DecodeException(row.Text(1));
    if (cause && cause->kind == "panic" && seen.emplace(row.Int(0), cause->serial).second) ++panics;
  }
  return panics;
}

class Rust final : public Foreign {
 public:
  std::string_view name() const override { return "rust"; }

  std::vector<std::string> InvocationCommand(const trace::RunListing& meta) const override {
    std::vector<std::string> argv = (*meta.stored)["cargo_args"].Texts();
    if ((*meta.stored)["cargo_args"].IsPresent()) argv.insert(argv.begin(), "cargo");
    return argv;
  }

  std::optional<std::string> RerecordCommand(const trace::RunMeta& meta,
                                             const RerecordOptions& wanted) const override {
    const std::optional<std::string>& root = meta.workspace_root;
    return FocusedCommand(meta, wanted, root ? root : meta.cwd, {"cargo", "sensorium"},
                          (*meta.stored)["cargo_args"].Texts());
  }

  std::string_view UnitResult() const override { return "()"; }
  RaiseRules raise_rules() const override { return {.capability = trace::Capability::kErrorFlow}; }

  std::vector<Aside> AsidesOnRaises(trace::Reader& reader) const override {
    std::vector<Aside> asides;
    if (const int64_t panics = CountPanics(reader); panics > 0) {
      asides.push_back({.label = "panics",
                        .count = panics,
                        .meaning = "counted, not judged",
                        .is_of_raises = true});
    }
    Aside partial = {.label = "partial",
                     .meaning = "error sites with no probe; what passed them was not seen"};
    for (const JsonNode& site : (*reader.meta().stored)["partial"]) {
      partial.items.push_back(absl::StrCat(
          trace::InWords(site["file"]), ":", trace::InWords(site["line"]), " ",
          trace::InWords(site["qualname"]), " (", trace::InWords(site["reason"]), ")"));
    }
    partial.count = std::ssize(partial.items);
    if (partial.count > 0) asides.push_back(std::move(partial));
    return asides;
  }

  void VisitRaises(trace::Reader& reader, const trace::Outline& /*outline*/, EventRange range,
                   RaiseVisitor visit) const override {
    RustVerdicts(reader).Visit(range, visit);
  }

  std::vector<int64_t> TestFrames(trace::Reader& reader) const override {
    const std::set<int64_t> tests = CodeMarked(reader, "test");
    return FramesOf(reader, [&](const trace::Code& code) { return tests.contains(code.id); });
  }

  std::vector<std::string> ToolchainKeys() const override { return {"toolchain"}; }

  std::vector<std::string> InfoKeys() const override {
    return {"exe",
            "cargo_args",
            "profile",
            "rustc_path",
            "tool_hash",
            "workspace_root",
            "invocation_processes",
            "instrumented_units",
            "uninstrumented",
            "skipped",
            "unreached_files",
            "partial",
            "spawns",
            "panics_unrecorded",
            "panics_outside_frames",
            "err_flow_records",
            "err_flow_outside_frames",
            "closure_frames",
            "manifests_unscoped",
            "wall_start_ts",
            "wall_end_ts"};
  }

  std::vector<std::string> InfoNotes(const trace::RunMeta& meta) const override {
    const JsonNode& units = (*meta.stored)["units_refused"];
    if (!units["refused"].IsTrue()) return {};
    return {absl::StrCat("units refused: recording was REFUSED at unit ",
                         trace::InWords(units["at"]),
                         "; the calls of that unit and of every later one are missing")};
  }
};

}  // namespace

const Language* NewRust() { return new Rust(); }

}  // namespace sensorium::lang

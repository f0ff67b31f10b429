#include <filesystem>

#include "query/model/foreign/foreign.h"
#include "query/model/language/raise_rows.h"

namespace sensorium::lang {
namespace {

// C as another recorder writes it. What cmake-sensorium records is `cpp`.
class C final : public Foreign {
 public:
  std::string_view name() const override { return "c"; }

  // The other recorder has no focus, and its binaries lack our probes, so the target is built anew.
  std::optional<std::string> RerecordCommand(const trace::RunMeta& meta,
                                             const RerecordOptions& wanted) const override {
    std::vector<std::string> rest = meta.argv;
    if (rest.empty()) return std::nullopt;
    rest.front() = std::filesystem::path(meta.exe.value_or(rest.front())).filename();
    if (rest.size() > 1) rest.insert(rest.begin() + 1, "--");
    return FocusedCommand(meta, wanted, meta.cwd, {"cmake-sensorium", "run"}, rest);
  }

  std::optional<std::string> DescribeDeparture(const trace::Exception& cause,
                                               std::optional<int64_t> /*line*/) const override {
    if (cause.kind == "longjmp") return "left by longjmp";
    return std::nullopt;
  }

  // The only raises are signals.
  void VisitRaises(trace::Reader& reader, const trace::Outline& /*outline*/, EventRange range,
                   RaiseVisitor visit) const override {
    RaiseRows rows(reader);
    const trace::RunMeta& meta = reader.meta();
    const auto ended_process = [&](const trace::Event& raise) {
      const trace::Exception& signal = ExceptionOf(raise);
      if (meta.uncaught) return rows.IsUncaughtRecord(raise);
      if (const trace::OptionalInt fatal = meta.exit_signal; fatal && signal.signal) {
        return fatal == signal.signal && &raise == &rows.events().back();
      }
      const std::optional<trace::Frame> outermost = rows.OutermostUnwoundFrom(raise);
      return outermost && !outermost->parent_id && meta.exit_status != 0;
    };
    for (const trace::Event& event : rows.events()) {
      if (event.kind != trace::EventKind::kRaise || !range.Holds(event.id)) continue;
      visit(rows.RaiseOf(
          event, ended_process(event)
                     ? Verdict{Disposition::kUncaught, "fatal", {}, "it ended the process"}
                     : Ambiguous("no ending", {}, "nothing shows that it ended the process")));
    }
  }

  std::vector<int64_t> TestFrames(trace::Reader& reader) const override {
    return FramesOf(reader, [](const trace::Code& code) {
      return code.qualname.starts_with("test_") || code.qualname.starts_with("Test");
    });
  }

  std::vector<std::string> InfoKeys() const override {
    return {"exe", "build_warnings", "output_timing"};
  }
};

}  // namespace

const Language* NewC() { return new C(); }

}  // namespace sensorium::lang

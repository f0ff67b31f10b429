#include "query/commands/doctor/sarif.h"

#include <ranges>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "query/base/digest.h"
#include "query/base/json_value.h"
#include "query/base/status.h"
#include "query/format/failure_words.h"
#include "query/format/picture/output_file.h"
#include "query/format/value_path.h"

namespace sensorium::query {
namespace {

constexpr char kSourceRoot[] = "%SRCROOT%";
constexpr size_t kLongestStepValue = 80;

// In a message, brackets make a link and braces a placeholder. Sites also take it for Markdown.
OrderedJson Message(const std::string& words) {
  const std::string plain = text::Printable(words);
  std::string markdown;
  for (const char each : plain) {
    if (absl::ascii_ispunct(static_cast<unsigned char>(each))) markdown += '\\';
    markdown += each;
  }
  const auto without_placeholders = [](const std::string& text) {
    return absl::StrReplaceAll(text, {{"{", "{{"}, {"}", "}}"}});
  };
  return {{"text", without_placeholders(
                       absl::StrReplaceAll(plain, {{"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}}))},
          {"markdown", without_placeholders(markdown)}};
}

std::string UriPath(const fs::path& path) {
  std::string uri;
  for (const unsigned char byte : path.native()) {
    const bool is_plain =
        absl::ascii_isalnum(byte) ||
        std::string_view("/-._~").find(static_cast<char>(byte)) != std::string::npos;
    uri += is_plain ? std::string(1, static_cast<char>(byte)) : absl::StrFormat("%%%02X", byte);
  }
  return uri;
}

// Sites take paths from the top of the checkout, and the source directory may lie below that.
fs::path TopOfCheckout(const fs::path& source_dir) {
  for (fs::path above = source_dir; above.has_relative_path(); above = above.parent_path()) {
    if (Exists(above / ".git")) return above;
  }
  return source_dir;
}

class SarifWriter {
 public:
  explicit SarifWriter(const DoctorAnswer& answer)
      : answer_(answer), source_dir_(answer.run.source_dir), top_(TopOfCheckout(source_dir_)) {}

  OrderedJson Document() const {
    const auto rule = [](const char* id, const char* words) {
      return OrderedJson{{"id", id}, {"shortDescription", {{"text", words}}}};
    };
    const OrderedJson rules = OrderedJson::array(
        {rule("suspect", "Evidence from a failed test points at this line; it is not a verdict"),
         rule("failure", "A test failed here")});
    OrderedJson run = {
        {"tool",
         {{"driver", {{"name", "Sensorium"}, {"version", SENSORIUM_VERSION}, {"rules", rules}}}}},
        {"results", Results()},
        {"properties", {{"run", text::Printable(answer_.run.id)}}}};
    if (top_.is_absolute())
      run["originalUriBaseIds"] = {{kSourceRoot, {{"uri", "file://" + UriPath(top_ / "")}}}};
    return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
            {"version", "2.1.0"},
            {"runs", OrderedJson::array({run})}};
  }

 private:
  OrderedJson Location(const std::string& file, int64_t line) const {
    const fs::path path = (source_dir_ / file).lexically_normal();
    OrderedJson artifact = {{"uri", (path.is_absolute() ? "file://" : "") + UriPath(path)}};
    if (top_.is_absolute() && IsWithin(path, top_))
      artifact = {{"uri", UriPath(path.lexically_relative(top_))}, {"uriBaseId", kSourceRoot}};
    OrderedJson place = {{"artifactLocation", artifact}};
    if (line > 0) place["region"] = {{"startLine", line}};
    return {{"physicalLocation", place}};
  }

  // From where the value was made to where it was found wrong.
  OrderedJson PathOfValue() const {
    OrderedJson steps = OrderedJson::array();
    for (const PathStep& step : std::views::reverse(answer_.value_path.steps)) {
      OrderedJson location = Location(step.file, step.line.value_or(0));
      location["message"] = Message(ValueOfStep(*answer_.run.language, step, kLongestStepValue));
      steps.push_back({{"location", location}});
    }
    return OrderedJson::array({{{"threadFlows", OrderedJson::array({{{"locations", steps}}})}}});
  }

  OrderedJson ResultOf(const ShownSuspect& shown, size_t rank, const std::string& test) const {
    const trace::Suspect& suspect = shown.suspect;
    std::string words = absl::StrCat("Suspect ", rank + 1, " for ", test, ": ", suspect.function);
    if (shown.experiment) absl::StrAppend(&words, "; ", *shown.experiment);
    for (const std::string& evidence : suspect.evidence) absl::StrAppend(&words, "; ", evidence);
    OrderedJson location = Location(suspect.file, suspect.line);
    location["logicalLocations"] = OrderedJson::array(
        {{{"fullyQualifiedName", text::Printable(suspect.function)}, {"kind", "function"}}});
    return {{"ruleId", "suspect"},
            {"level", rank == 0 ? "warning" : "note"},
            {"message", Message(words)},
            {"locations", OrderedJson::array({location})},
            {"partialFingerprints",
             {{"testAndFunction/v1", Sha256Hex(absl::StrCat(test, "\n", suspect.function))}}}};
  }

  OrderedJson Results() const {
    OrderedJson results = OrderedJson::array();
    const std::optional<Diagnosis>& found = answer_.diagnosis;
    if (!found || answer_.status == ExitStatus::kNo) return results;
    const trace::Failure& failure = found->test.failure;
    const std::string test = TestName(found->test, answer_.process);
    const OrderedJson what =
        Message(absl::StrCat(test, ": ", FailureInOneLine(failure, answer_.process)));
    OrderedJson places = OrderedJson::array();
    if (failure.file) {
      places.push_back(Location(*failure.file, failure.line.value_or(0)));
      places.back()["message"] = what;
    }
    for (const ShownSuspect& shown : answer_.suspects | std::views::take(kSuspectsInText)) {
      results.push_back(ResultOf(shown, results.size(), test));
      results.back()["relatedLocations"] = places;
    }
    if (results.empty() && !places.empty()) {
      results.push_back(
          {{"ruleId", "failure"}, {"level", "warning"}, {"message", what}, {"locations", places}});
    }
    if (!results.empty() && !answer_.value_path.steps.empty())
      results.front()["codeFlows"] = PathOfValue();
    return results;
  }

  const DoctorAnswer& answer_;
  const fs::path source_dir_;
  const fs::path top_;
};

}  // namespace

Parameter SarifParameter(std::optional<std::string>& file) {
  return {.name = "--sarif",
          .target = &file,
          .help = "Also write the suspects to this file as SARIF, for a pull request",
          .placeholder = "FILE",
          .command_line_only = true};
}

absl::Status WriteSarif(const std::string& file, const trace::Store& store,
                        const DoctorAnswer& answer) {
  SENSORIUM_ASSIGN(const std::unique_ptr<Recording> recording, OpenRunOf(answer));
  const auto write = [&](const picture::Sink& sink) {
    sink(DumpAsciiJson(SarifWriter(answer).Document(), /*indent=*/2) + "\n");
  };
  return picture::WritePicture(file, store, *recording, write).status();
}

}  // namespace sensorium::query

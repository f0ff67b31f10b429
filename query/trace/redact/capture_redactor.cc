#include "query/trace/redact/capture_redactor.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/str_cat.h"

namespace sensorium::trace {
namespace {

using Type = JsonNode::Type;

// Places carry their indexes, so there is no end to them.
constexpr size_t kMostJudgementsKept = 10'000;

constexpr std::string_view kKeptWhenWithheld[] = {"type", "oid", "inside", "destroyed", "held"};

std::string_view TextAt(const JsonNode& node, std::string_view key) {
  const JsonNode* member = node.Find(key);
  return member != nullptr ? member->text : std::string_view();
}

std::string_view MarkOf(const JsonNode& node) {
  const JsonNode* mark = node.Find("redacted");
  return mark != nullptr ? TextAt(*mark, "by") : std::string_view();
}

bool IsString(const JsonNode& node) { return node.type == Type::kScalar && !node.is_number; }

// A `std::vector<char>` and the like, which hold text though they are no strings.
bool IsBytes(const JsonNode& sequence) {
  const JsonNode* sample = sequence.Find("sample");
  if (sample == nullptr || sample->children == 0 || TextAt(sample[1], "k") != "num") return false;
  const std::string_view type = TextAt(sequence, "type");
  return std::ranges::any_of(
      std::array{"char>", "char,", "char[", "int8_t", "byte"},
      [&](const char* word) { return type.find(word) != std::string_view::npos; });
}

std::string BytesIn(const JsonNode& sequence) {
  std::string bytes;
  sequence.Find("sample")->ForEachChild([&](const JsonNode& element) {
    const std::string_view digits = TextAt(element, "v");
    int byte = 0;
    std::from_chars(digits.begin(), digits.end(), byte);
    bytes += static_cast<char>(byte);
  });
  return bytes;
}

}  // namespace

std::optional<CaptureRedactor::Redacted> CaptureRedactor::Redact(std::string_view json, Shape shape,
                                                                 NameJudgement result) {
  const Node* root = tape_.Parse(json);
  if (root == nullptr) return std::nullopt;
  out_.clear();
  values_ = 0;
  if (shape == Shape::kPayload) WritePayload(*root, result);
  if (shape == Shape::kException) WriteException(*root);
  if (shape == Shape::kTexts || shape == Shape::kPlaces) WriteTexts(*root, shape);
  return Redacted{out_, values_};
}

template <typename Write>
void CaptureRedactor::WriteEach(const Node& node, const Write& write, bool leaves_open) {
  const bool is_object = node.type == Type::kObject;
  if (!is_object && node.type != Type::kArray) return AppendJson(node, out_);
  out_ += is_object ? '{' : '[';
  node.ForEachChild([&](const Node& child) {
    if (&child != &node + 1) out_ += ',';
    if (is_object) {
      values_ += WritePlace(child.key) ? 1 : 0;
      out_ += ':';
    }
    write(child);
  });
  if (!leaves_open) out_ += is_object ? '}' : ']';
}

void CaptureRedactor::WritePayload(const Node& payload, NameJudgement result) {
  WriteEach(payload, [&](const Node& member) {
    const std::string_view key = member.key;
    if (key == "args" || key == "out" || key == "deltas" || key == "known" || key == "operands") {
      WriteBindings(member);
    } else if (key == "value") {
      const bool is_unit =
          !dialect_.unit_result.empty() && TextAt(member, "v") == dialect_.unit_result;
      WriteValue(member, is_unit ? NameJudgement::kKeep : result);
    } else if (key == "text") {
      WriteValue(member, NameJudgement::kKeep);
    } else if (key == "exc" || key == "thrown") {
      WriteException(member);
    } else if (key == "observed") {
      const int64_t counted = values_;  // These repeat places of `deltas`.
      WriteTexts(member, Shape::kPlaces);
      values_ = counted;
    } else {
      AppendJson(member, out_);
    }
  });
}

void CaptureRedactor::WriteBindings(const Node& bindings) {
  WriteEach(bindings, [&](const Node& value) {
    const NameJudgement judgement = Judge(value.key);
    const bool is_byte_of_text = judgement == NameJudgement::kWithholdText &&
                                 value.Find("char") != nullptr &&
                                 (value.key.starts_with('*') || value.key.ends_with(']'));
    WriteValue(value, is_byte_of_text ? NameJudgement::kWithholdAll : judgement);
  });
}

NameJudgement CaptureRedactor::Judge(std::string_view place) {
  if (const auto known = judgements_.find(place); known != judgements_.end()) return known->second;
  if (judgements_.size() == kMostJudgementsKept) judgements_.clear();
  return judgements_.emplace(place, redactor_.JudgePlace(place)).first->second;
}

bool CaptureRedactor::IsWithheldWhole(const Node& value, NameJudgement judgement) const {
  const std::string_view kind = TextAt(value, "k");
  const std::string_view text = TextAt(value, "v");
  if (kind == "num" && redactor_.IsKnownNumber(text)) return true;
  if (kind == "seq" && IsBytes(value) && redactor_.WithholdsBytes(judgement, BytesIn(value)))
    return true;
  if (judgement == NameJudgement::kKeep || kind == "none" || kind == "bool" || kind == "unread" ||
      (kind == "dbg" && (text == "null" || text == "undefined"))) {
    return false;
  }
  return judgement == NameJudgement::kWithholdAll || !dialect_.spares_everyday_words ||
         (kind == "str" && WithholdsText(judgement, text));
}

void CaptureRedactor::WriteValue(const Node& value, NameJudgement judgement) {
  if (value.type != Type::kObject || MarkOf(value) == "name") return AppendJson(value, out_);
  if (IsWithheldWhole(value, judgement)) return WriteWithheld(value);
  bool was_scrubbed = false;
  const auto write = [&](const Node& member) {
    if ((member.key == "v" || member.key == "repr") && IsString(member)) {
      was_scrubbed |= WriteScrubbed(member.text);
    } else if (member.key == "fields") {
      WriteBindings(member);
    } else if (member.key == "sample") {
      WriteSample(member, judgement);
    } else {
      AppendJson(member, out_);
    }
  };
  WriteEach(value, write, /*leaves_open=*/true);
  CloseObject(value, was_scrubbed);
}

void CaptureRedactor::WriteSample(const Node& sample, NameJudgement judgement) {
  WriteEach(sample, [&](const Node& element) {
    if (element.type != Type::kArray || element.children == 0)
      return WriteValue(element, judgement);
    const Node& key = *(&element + 1);
    const NameJudgement by_key =
        TextAt(key, "k") == "str" ? redactor_.JudgeName(TextAt(key, "v")) : NameJudgement::kKeep;
    WriteEach(element, [&](const Node& part) {
      WriteValue(part, &part == &key ? NameJudgement::kKeep : std::max(judgement, by_key));
    });
  });
}

void CaptureRedactor::RememberTextsIn(const Node& value) const {
  if (TextAt(value, "k") == "str") return redactor_.Remember(TextAt(value, "v"));
  if (IsBytes(value)) return redactor_.Remember(BytesIn(value));
  const bool is_map = TextAt(value, "k") == "map";
  value.ForEachChild([&](const Node& member) {
    if (member.key != "fields" && member.key != "sample") return;
    member.ForEachChild([&](const Node& part) {
      // A map's keys are names.
      const bool is_pair = is_map && part.type == Type::kArray && part.children == 2;
      RememberTextsIn(is_pair ? (&part)[1 + (&part)[1].extent] : part);
    });
  });
}

void CaptureRedactor::WriteWithheld(const Node& value) {
  const std::string_view kind = TextAt(value, "k");
  const bool is_container = kind == "seq" || kind == "map";
  const bool is_scalar = kind == "str" || kind == "num" || kind == "dbg";
  const bool has_identity = is_container || kind == "obj" || kind == "dbg";
  RememberTextsIn(value);
  if (kind == "num") redactor_.RememberNumber(TextAt(value, "v"));
  out_ += "{\"k\":";
  AppendJsonString(kind, out_);
  value.ForEachChild([&](const Node& member) {
    const bool stays = (has_identity && std::ranges::count(kKeptWhenWithheld, member.key) > 0) ||
                       (is_container && member.key == "len");
    if (!stays) return;
    out_.append(",\"").append(member.key).append("\":");
    AppendJson(member, out_);
  });
  std::optional<std::string> digest;
  if (is_scalar || kind == "obj") {
    const char* key = is_scalar ? "v" : "repr";
    const Node* text = value.Find(key);
    if (text != nullptr && text->type == Type::kScalar) digest = redactor_.Digest(text->text);
    absl::StrAppend(&out_, ",\"", key, "\":\"", kRedactedMarker, "\"",
                    kind == "dbg" ? ",\"trunc\":false" : "");
  }
  absl::StrAppend(&out_, R"(,"redacted":{"by":"name","digest":)",
                  digest ? '"' + *digest + '"' : "null", "}}");
  ++values_;
}

void CaptureRedactor::WriteException(const Node& exception) {
  if (exception.type == Type::kArray) {
    return WriteEach(exception, [&](const Node& element) { WriteException(element); });
  }
  if (exception.type != Type::kObject) return AppendJson(exception, out_);
  bool was_scrubbed = false;
  const auto write = [&](const Node& member) {
    if (member.key == "msg" && IsString(member)) {
      was_scrubbed |= WriteScrubbed(member.text);
    } else {
      AppendJson(member, out_);
    }
  };
  WriteEach(exception, write, /*leaves_open=*/true);
  CloseObject(exception, was_scrubbed);
}

void CaptureRedactor::WriteTexts(const Node& node, Shape shape) {
  if (IsString(node)) {
    values_ += (shape == Shape::kPlaces ? WritePlace(node.text) : WriteScrubbed(node.text)) ? 1 : 0;
  } else {
    WriteEach(node, [&](const Node& child) { WriteTexts(child, shape); });
  }
}

// Names stay even if a secret is spelled like one, so only what lies between quotes is text.
bool CaptureRedactor::WritePlace(std::string_view place) {
  const size_t first = place.find_first_of("\"'");
  const size_t last = place.find_last_of("\"'");
  const std::optional<std::string> keys =
      first < last ? redactor_.RedactContent(place.substr(first + 1, last - first - 1))
                   : std::nullopt;
  AppendJsonString(keys ? std::string(place).replace(first + 1, last - first - 1, *keys) : place,
                   out_);
  return keys.has_value();
}

bool CaptureRedactor::WriteScrubbed(std::string_view text) {
  const std::optional<std::string> scrubbed = redactor_.RedactContent(text);
  AppendJsonString(scrubbed ? *scrubbed : text, out_);
  return scrubbed.has_value();
}

void CaptureRedactor::CloseObject(const Node& object, bool was_scrubbed) {
  values_ += was_scrubbed ? 1 : 0;
  if (was_scrubbed && object.Find("redacted") == nullptr)
    out_ += R"(,"redacted":{"by":"content","digest":null})";
  out_ += '}';
}

}  // namespace sensorium::trace

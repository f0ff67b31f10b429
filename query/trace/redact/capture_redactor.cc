#include "query/trace/redact/capture_redactor.h"

#include <algorithm>
#include <array>
#include <span>

namespace sensorium::trace {
namespace {

// Places carry their indexes, so there is no end to them.
constexpr size_t kMostJudgementsKept = 10'000;

constexpr std::string_view kKeptWhenWithheld[] = {"type", "oid", "inside", "destroyed", "held"};

// A `std::vector<char>` and the like, which hold text though they are no strings.
bool IsBytes(const JsonNode& sequence) {
  if (sequence["sample"].At(0)["k"].text != "num") return false;
  const std::string_view type = sequence["type"].text;
  return std::ranges::any_of(
      std::array{"char>", "char,", "char[", "int8_t", "byte"},
      [&](const char* word) { return type.find(word) != std::string_view::npos; });
}

std::string BytesIn(const JsonNode& sample) {
  std::string bytes;
  for (const JsonNode& element : sample) bytes += static_cast<char>(element["v"].Int().value_or(0));
  return bytes;
}

// The text keys of a place such as `map["key"]`. Empty if it has none.
std::string_view QuotedPartOf(std::string_view place) {
  const auto is_quote = [](char c) { return c == '"' || c == '\''; };
  const size_t first = std::ranges::find_if(place, is_quote) - place.begin();
  const size_t last = first < place.size() ? place.find_last_of("\"'") : first;
  return first < last ? place.substr(first + 1, last - first - 1) : std::string_view();
}

void WriteMark(JsonWriter& out, const char* by, const std::optional<std::string>& digest) {
  out.Key("redacted");
  out.Object([&] {
    out.Field("by", by);
    out.Field("digest", digest);
  });
}

}  // namespace

std::optional<CaptureRedactor::Redacted> CaptureRedactor::Redact(std::string_view json, Shape shape,
                                                                 NameJudgement result) {
  const Node& root = reader_.Parse(json);
  if (!root.IsPresent()) return std::nullopt;
  out_.Clear();
  values_ = 0;
  if (shape == Shape::kPayload) WritePayload(root, result);
  if (shape == Shape::kException) WriteException(root);
  if (shape == Shape::kTexts || shape == Shape::kPlaces) WriteTexts(root, shape);
  return Redacted{out_.text(), values_};
}

bool CaptureRedactor::MayHoldKnownSecret(std::string_view json) {
  const KnownSecrets& known = *redactor_.known();
  const Node& root = reader_.Parse(json);
  Spans spans;
  if (!root.IsPresent()) known.Find(json, spans);
  for (const Node& node : std::span(&root, root.extent)) {
    if (node.key == "sample" && known.HasOneThatStartsLike(BytesIn(node))) return true;
    for (const std::string_view text : {node.key, node.text}) {
      known.Find(text, spans);
      if (const std::string_view quoted = QuotedPartOf(text); !quoted.empty())
        known.Find(quoted, spans);
    }
  }
  return !spans.empty();
}

template <typename Write>
void CaptureRedactor::WriteEach(const Node& node, const Write& write, bool leaves_open) {
  if (node.IsArray()) return out_.List(node, write);
  if (!node.IsObject()) return out_.Put(node);
  out_.StartObject();
  for (const Node& member : node) {
    const std::optional<std::string> key = RedactPlace(member.key);
    out_.Key(key ? *key : member.key);
    write(member);
  }
  if (!leaves_open) out_.EndObject();
}

void CaptureRedactor::WritePayload(const Node& payload, NameJudgement result) {
  WriteEach(payload, [&](const Node& member) {
    const std::string_view key = member.key;
    if (key == "args" || key == "out" || key == "deltas" || key == "known" || key == "operands") {
      WriteBindings(member);
    } else if (key == "value") {
      const bool is_unit =
          !dialect_.unit_result.empty() && member["v"].text == dialect_.unit_result;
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
      out_.Put(member);
    }
  });
}

void CaptureRedactor::WriteBindings(const Node& bindings) {
  WriteEach(bindings, [&](const Node& value) {
    const NameJudgement judgement = Judge(value.key);
    const bool is_byte_of_text = judgement == NameJudgement::kWithholdText &&
                                 value["char"].IsPresent() &&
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
  const std::string_view kind = value["k"].text;
  const std::string_view text = value["v"].text;
  if (kind == "num" && redactor_.IsKnownNumber(text)) return true;
  if (kind == "seq" && IsBytes(value) &&
      redactor_.WithholdsBytes(judgement, BytesIn(value["sample"])))
    return true;
  if (judgement == NameJudgement::kKeep || kind == "none" || kind == "bool" || kind == "unread" ||
      (kind == "dbg" && (text == "null" || text == "undefined"))) {
    return false;
  }
  return judgement == NameJudgement::kWithholdAll || !dialect_.spares_everyday_words ||
         (kind == "str" && WithholdsText(judgement, text));
}

void CaptureRedactor::WriteValue(const Node& value, NameJudgement judgement) {
  if (!value.IsObject() || value["redacted"]["by"].text == "name") return out_.Put(value);
  if (IsWithheldWhole(value, judgement)) return WriteWithheld(value);
  bool was_scrubbed = false;
  const auto write = [&](const Node& member) {
    if ((member.key == "v" || member.key == "repr") && member.IsString()) {
      was_scrubbed |= WriteScrubbed(member.text);
    } else if (member.key == "fields") {
      WriteBindings(member);
    } else if (member.key == "sample") {
      WriteSample(member, judgement);
    } else {
      out_.Put(member);
    }
  };
  WriteEach(value, write, /*leaves_open=*/true);
  CloseObject(value, was_scrubbed);
}

void CaptureRedactor::WriteSample(const Node& sample, NameJudgement judgement) {
  WriteEach(sample, [&](const Node& element) {
    if (!element.IsArray() || element.children == 0) return WriteValue(element, judgement);
    const Node& key = element.At(0);
    const NameJudgement by_key =
        key["k"].text == "str" ? redactor_.JudgeName(key["v"].text) : NameJudgement::kKeep;
    WriteEach(element, [&](const Node& part) {
      WriteValue(part, &part == &key ? NameJudgement::kKeep : std::max(judgement, by_key));
    });
  });
}

void CaptureRedactor::RememberTextsIn(const Node& value) const {
  if (value["k"].text == "str") return redactor_.Remember(value["v"].text);
  if (IsBytes(value)) return redactor_.Remember(BytesIn(value["sample"]));
  const bool is_map = value["k"].text == "map";
  for (const char* key : {"fields", "sample"}) {
    for (const Node& part : value[key]) {
      // A map's keys are names.
      RememberTextsIn(is_map && part.IsArray() && part.children == 2 ? part.At(1) : part);
    }
  }
}

void CaptureRedactor::WriteWithheld(const Node& value) {
  const std::string_view kind = value["k"].text;
  const bool is_container = kind == "seq" || kind == "map";
  const bool is_scalar = kind == "str" || kind == "num" || kind == "dbg";
  const bool has_identity = is_container || kind == "obj" || kind == "dbg";
  RememberTextsIn(value);
  if (kind == "num") redactor_.RememberNumber(value["v"].text);
  out_.StartObject();
  out_.Field("k", kind);
  for (const Node& member : value) {
    const bool stays = (has_identity && std::ranges::count(kKeptWhenWithheld, member.key) > 0) ||
                       (is_container && member.key == "len");
    if (stays) out_.Field(member.key, member);
  }
  std::optional<std::string> digest;
  if (is_scalar || kind == "obj") {
    const char* key = is_scalar ? "v" : "repr";
    if (value[key].HasText()) digest = redactor_.Digest(value[key].text);
    out_.Field(key, kRedactedMarker);
    if (kind == "dbg") out_.Field("trunc", false);
  }
  WriteMark(out_, "name", digest);
  out_.EndObject();
  ++values_;
}

void CaptureRedactor::WriteException(const Node& exception) {
  if (exception.IsArray()) {
    return WriteEach(exception, [&](const Node& element) { WriteException(element); });
  }
  if (!exception.IsObject()) return out_.Put(exception);
  bool was_scrubbed = false;
  const auto write = [&](const Node& member) {
    if (member.key == "msg" && member.IsString()) {
      was_scrubbed |= WriteScrubbed(member.text);
    } else {
      out_.Put(member);
    }
  };
  WriteEach(exception, write, /*leaves_open=*/true);
  CloseObject(exception, was_scrubbed);
}

void CaptureRedactor::WriteTexts(const Node& node, Shape shape) {
  if (!node.IsString()) {
    WriteEach(node, [&](const Node& child) { WriteTexts(child, shape); });
  } else if (shape == Shape::kPlaces) {
    const std::optional<std::string> place = RedactPlace(node.text);
    out_.Put(place ? *place : node.text);
  } else {
    values_ += WriteScrubbed(node.text) ? 1 : 0;
  }
}

// Names stay even if a secret is spelled like one, so only what lies between quotes is text.
std::optional<std::string> CaptureRedactor::RedactPlace(std::string_view place) {
  const std::string_view quoted = QuotedPartOf(place);
  const std::optional<std::string> keys =
      quoted.empty() ? std::nullopt : redactor_.RedactContent(quoted);
  if (!keys) return std::nullopt;
  ++values_;
  return std::string(place).replace(quoted.data() - place.data(), quoted.size(), *keys);
}

bool CaptureRedactor::WriteScrubbed(std::string_view text) {
  const std::optional<std::string> scrubbed = redactor_.RedactContent(text);
  out_.Put(scrubbed ? *scrubbed : text);
  return scrubbed.has_value();
}

void CaptureRedactor::CloseObject(const Node& object, bool was_scrubbed) {
  values_ += was_scrubbed ? 1 : 0;
  if (was_scrubbed && !object["redacted"].IsPresent()) WriteMark(out_, "content", std::nullopt);
  out_.EndObject();
}

}  // namespace sensorium::trace

#include "query/trace/payload.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "query/base/json_reader.h"

namespace sensorium::trace {
namespace {

using Node = JsonNode;

constexpr std::pair<std::string_view, Value::Kind> kValueKinds[] = {
    {"num", Value::Kind::kNumber}, {"obj", Value::Kind::kObject},
    {"str", Value::Kind::kText},   {"bool", Value::Kind::kBool},
    {"none", Value::Kind::kNone},  {"seq", Value::Kind::kSequence},
    {"map", Value::Kind::kMap},    {"dbg", Value::Kind::kFormatted},
};

constexpr std::pair<std::string_view, bool Payload::*> kPayloadFlags[] = {
    {"untimed", &Payload::untimed}, {"indirect", &Payload::indirect},
    {"kept", &Payload::kept},       {"inherited", &Payload::inherited},
    {"apart", &Payload::apart},     {"after_gap", &Payload::after_gap}};

constexpr std::pair<std::string_view, bool Value::*> kValueFlags[] = {
    {"held", &Value::held},          {"guessed", &Value::guessed}, {"char", &Value::is_character},
    {"stale", &Value::stale},        {"rvalue", &Value::rvalue},   {"escaped", &Value::escaped},
    {"destroyed", &Value::destroyed}};

// Sets the one of `flags` that the member's key names, if any.
void ReadFlag(const auto& flags, const Node& member, auto& owner) {
  for (const auto& [key, flag] : flags) {
    if (key == member.key) owner.*flag = member.IsTrue();
  }
}

std::optional<int64_t> IntOf(const Node& node) {
  const std::string_view digits = node.text;
  int64_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

// Reads one JSON text. Unknown keys are ignored; a known one of the wrong shape spoils the whole.
// Payloads and values have few of their many keys, so those go by member and not by key.
class Decoder {
 public:
  template <typename Result>
  bool Decode(std::string_view json, Result& result) {
    thread_local JsonReader reader;
    Read(reader.Parse(json), result);
    return well_formed_;
  }

 private:
  bool Expect(bool condition) { return well_formed_ = well_formed_ && condition; }

  const Node& Members(const Node& node) {
    static constexpr Node kNone;
    const Node* const object = Expect(node.IsObject()) ? &node : &kNone;
    return *object;
  }

  void Read(const Node& node, Payload& payload) {
    for (const Node& member : Members(node)) {
      const std::string_view key = member.key;
      if (key == "args" || key == "out") {
        ReadBindings(member, payload.bindings);
      } else if (key == "value") {
        Read(member, payload.result.emplace());
      } else if (key == "at") {
        payload.call_line = IntOf(member);
      } else if (key == "exc" || key == "thrown") {
        Read(member, payload.exception.emplace());
      } else if (key == "unread") {
        payload.bindings_unread = member.children > 0;
      } else if (key == "handler") {
        payload.handler = member.text;
      } else if (key == "left_by") {
        payload.left_by = IntOf(member);
      } else if (key == "awaiting") {
        payload.awaiting = member.text;
      } else {
        ReadFlag(kPayloadFlags, member, payload);
        ReadStatementMember(key, member, payload);
        ReadForeignMember(key, member, payload);
      }
    }
  }

  void ReadForeignMember(std::string_view key, const Node& member, Payload& payload) {
    if (key == "how") {
      payload.how = member.text;
    } else if (key == "chain" && !member.IsNull()) {
      Read(member, payload.chain.emplace());
    } else if (key == "caller_code") {
      payload.caller_code = IntOf(member);
    } else if (key == "parent_frame") {
      payload.parent_frame = IntOf(member);
    } else if (key == "unframed") {
      payload.unframed = member.text;
    }
  }

  void Read(const Node& node, ChainLink& link) {
    Expect(node.IsObject());
    link = {IntOf(node["serial"]), IntOf(node["hop"]), node["translated"].IsTrue(),
            std::string(node["terminal"].text)};
  }

  void ReadStatementMember(std::string_view key, const Node& member, Payload& payload) {
    if (key == "site") {
      payload.site = IntOf(member);
    } else if (key == "deltas") {
      ReadBindings(member, payload.deltas);
    } else if (key == "known") {
      ReadBindings(member, payload.known);
    } else if (key == "operands") {
      ReadBindings(member, payload.operands);
    } else if (key == "text") {
      Read(member, payload.condition_text.emplace());
    } else if (key == "observed") {
      payload.observed = member.Texts();
    } else if (key == "unbound") {
      payload.unbound = member.Texts();
    } else if (key == "shadows") {
      payload.shadows = member.Texts();
    } else if (key == "outcome" && member.Bool()) {
      payload.condition = member.IsTrue();
    }
  }

  void Read(const Node& node, Interior& interior) {
    Expect(node.IsObject());
    interior = {std::string(node["type"].text), IntOf(node["oid"]).value_or(0),
                IntOf(node["offset"]).value_or(0)};
  }

  void Read(const Node& node, LifeEnd& end) {
    Expect(node.IsObject());
    const bool is_end_of_frame = node["with"].IsPresent();
    end = {IntOf(node["frame"]).value_or(0),
           std::string(node[is_end_of_frame ? "with" : "by"].text), IntOf(node["line"]),
           is_end_of_frame};
  }

  void Read(const Node& node, Exception& exception) {
    Expect(node.IsObject());
    const std::vector<std::string> unread = node["unread"].Texts();
    const auto was_read = [&](const char* key) { return std::ranges::count(unread, key) == 0; };
    exception.kind = node["kind"].text;
    if (was_read("type")) {
      exception.type = std::string(node["type"].text) + (node["type_trunc"].IsTrue() ? "…" : "");
    }
    if (const Node& message = node["msg"]; message.HasText() && was_read("msg"))
      exception.message = message.text;
    exception.serial = IntOf(node["serial"]);
    exception.cause = IntOf(node["cause"]);
    exception.clipped = node["trunc"].IsTrue();
    exception.escaped = node["escaped"].IsTrue();
    exception.oid = IntOf(node["oid"]);
    exception.signal = IntOf(node["signal"]);
    exception.location = node["loc"].text;
  }

  void Read(const Node& node, Value& value) {
    const Node* redaction = nullptr;
    const uint64_t outer_base = parts_base_;
    for (const Node& member : Members(node)) {
      const std::string_view key = member.key;
      if (key == "redacted") {
        redaction = &member;
      } else {
        ReadValueMember(key, member, value);
      }
    }
    if (redaction != nullptr) ReadRedaction(*redaction, value);
    parts_base_ = outer_base;
  }

  void ReadValueMember(std::string_view key, const Node& member, Value& value) {
    if (key == "k") {
      for (const auto& [tag, kind] : kValueKinds) {
        if (tag == member.text) value.kind = kind;
      }
    } else if (key == "v" || key == "text" || key == "why" || key == "repr") {
      value.text = member.text;
      value.truth = member.IsTrue();
    } else if (key == "own" || key == "off" || key == "data") {
      ReadMemory(key, member, value);
    } else if (key == "type") {
      value.type = member.text;
    } else if (key == "fields") {
      value.has_parts = true;
      ReadBindings(member, value.parts);
    } else if (key == "sample" && !member.IsNull()) {
      value.has_parts = true;
      ReadSample(member, value.parts);
    } else if (key == "oid") {
      value.oid = IntOf(member);
    } else if (key == "len") {
      value.length = IntOf(member);
    } else if (key == "enum" || key == "unit") {
      value.label = member.text;
    } else if (key == "trunc" || key == "fields_trunc") {
      value.clipped |= member.IsTrue();
      value.text_clipped |= member.IsTrue() && key == "trunc";
    } else if (key == "ptr" || key == "step") {
      Pointer& pointer = value.pointer ? *value.pointer : value.pointer.emplace();
      (key == "ptr" ? pointer.address : pointer.step) = IntOf(member).value_or(0);
    } else if (key == "inside") {
      Read(member, value.inside.emplace());
    } else if (key == "ended") {
      Read(member, value.ended.emplace());
    } else if (key == "freed") {
      value.freed = true;
    } else {
      ReadFlag(kValueFlags, member, value);
    }
  }

  // A value's addresses come before its parts.
  void ReadMemory(std::string_view key, const Node& node, Value& value) {
    const auto number = [&](size_t index) {
      return static_cast<uint64_t>(IntOf(node.At(index)).value_or(0));
    };
    const Memory memory = {number(0) + (key == "off" ? parts_base_ : 0), number(1), number(2)};
    (key == "data" ? value.data : value.own) = memory;
    if (key == "data" || !value.data) parts_base_ = memory.address;
  }

  void ReadRedaction(const Node& node, Value& value) {
    Expect(node.IsObject());
    value.withheld = node["by"].text == "name";
    if (value.withheld) value.text = node["digest"].text;
  }

  void ReadBindings(const Node& node, std::vector<Value>& bindings) {
    bindings.reserve(node.children);
    for (const Node& member : Members(node)) {
      Value& value = bindings.emplace_back();
      value.name = member.key;
      Read(member, value);
    }
  }

  void ReadSample(const Node& node, std::vector<Value>& sample) {
    if (!Expect(node.IsArray())) return;
    sample.reserve(node.children);
    for (const Node& element : node) {
      if (!element.IsArray()) {
        Read(element, sample.emplace_back());
      } else if (Expect(element.children == 2)) {
        for (const Node& part : element) Read(part, sample.emplace_back());
      }
    }
  }

  uint64_t parts_base_ = 0;
  bool well_formed_ = true;
};
}  // namespace

bool LacksValues(const Payload& payload) {
  const auto lacks_values = [](const Value& value) {
    return value.kind == Value::Kind::kObject ? !value.has_parts
                                              : value.kind == Value::Kind::kUnread;
  };
  return payload.untimed &&
         (payload.bindings_unread || std::ranges::any_of(payload.bindings, lacks_values) ||
          (payload.result && lacks_values(*payload.result)));
}

bool DecodePayloadInto(std::string_view json, Payload& payload) {
  return json.empty() || Decoder().Decode(json, payload);
}

std::optional<Payload> DecodePayload(std::string_view json) {
  Payload payload;
  if (!DecodePayloadInto(json, payload)) return std::nullopt;
  return payload;
}

std::optional<Exception> DecodeException(std::string_view json) {
  Exception exception;
  if (!Decoder().Decode(json, exception)) return std::nullopt;
  return exception;
}

}  // namespace sensorium::trace

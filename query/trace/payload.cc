#include "query/trace/payload.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "query/base/json_tape.h"

namespace sensorium::trace {
namespace {

using Node = JsonNode;

constexpr std::pair<std::string_view, Value::Kind> kValueKinds[] = {
    {"num", Value::Kind::kNumber}, {"obj", Value::Kind::kObject},
    {"str", Value::Kind::kText},   {"bool", Value::Kind::kBool},
    {"none", Value::Kind::kNone},  {"seq", Value::Kind::kSequence},
    {"map", Value::Kind::kMap},    {"dbg", Value::Kind::kFormatted},
};

std::optional<int64_t> IntOf(const Node& node) {
  const std::string_view digits = node.text;
  int64_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::vector<std::string> TextsOf(const Node& node) {
  std::vector<std::string> texts;
  node.ForEachChild([&](const Node& element) { texts.emplace_back(element.text); });
  return texts;
}

// Reads one JSON text. Unknown keys are ignored; a known one of the wrong shape spoils the whole.
class Decoder {
 public:
  template <typename Result>
  bool Decode(std::string_view json, Result& result) {
    thread_local JsonTape tape;
    const Node* root = tape.Parse(json);
    if (root == nullptr) return false;
    Read(*root, result);
    return well_formed_;
  }

 private:
  bool Expect(bool condition) { return well_formed_ = well_formed_ && condition; }

  template <typename Visitor>
  void ForEachMember(const Node& node, const Visitor& visit) {
    if (!Expect(node.type == Node::Type::kObject)) return;
    node.ForEachChild([&](const Node& member) { visit(member.key, member); });
  }

  void Read(const Node& node, Payload& payload) {
    ForEachMember(node, [&](std::string_view key, const Node& member) {
      if (key == "args" || key == "out") {
        ReadBindings(member, payload.bindings);
      } else if (key == "value") {
        Read(member, payload.result.emplace());
      } else if (key == "at") {
        payload.call_line = IntOf(member);
      } else if (key == "exc" || key == "thrown") {
        Read(member, payload.exception.emplace());
      } else if (key == "unread") {
        payload.bindings_unread = !TextsOf(member).empty();
      } else if (key == "handler") {
        payload.handler = member.text;
      } else if (key == "kept") {
        payload.kept = member.IsTrue();
      } else if (key == "left_by") {
        payload.left_by = IntOf(member);
      } else if (key == "awaiting") {
        payload.awaiting = member.text;
      } else if (key == "untimed") {
        payload.untimed = member.IsTrue();
      } else if (key == "indirect") {
        payload.indirect = member.IsTrue();
      } else if (key == "inherited") {
        payload.inherited = member.IsTrue();
      } else if (key == "apart") {
        payload.apart = member.IsTrue();
      } else {
        ReadStatementMember(key, member, payload);
        ReadForeignMember(key, member, payload);
      }
    });
  }

  void ReadForeignMember(std::string_view key, const Node& member, Payload& payload) {
    if (key == "how") {
      payload.how = member.text;
    } else if (key == "chain" && member.type != Node::Type::kNull) {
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
    ForEachMember(node, [&](std::string_view key, const Node& member) {
      if (key == "serial") link.serial = IntOf(member);
      if (key == "hop") link.hop = IntOf(member);
      if (key == "translated") link.translated = member.IsTrue();
      if (key == "terminal") link.terminal = member.text;
    });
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
      payload.observed = TextsOf(member);
    } else if (key == "unbound") {
      payload.unbound = TextsOf(member);
    } else if (key == "shadows") {
      payload.shadows = TextsOf(member);
    } else if (key == "after_gap") {
      payload.after_gap = member.IsTrue();
    } else if (key == "outcome" && (member.IsTrue() || member.type == Node::Type::kFalse)) {
      payload.condition = member.IsTrue();
    }
  }

  void Read(const Node& node, Interior& interior) {
    ForEachMember(node, [&](std::string_view key, const Node& member) {
      if (key == "type") interior.type = member.text;
      if (key == "oid") interior.oid = IntOf(member).value_or(0);
      if (key == "offset") interior.offset = IntOf(member).value_or(0);
    });
  }

  void Read(const Node& node, Exception& exception) {
    std::vector<std::string> unread;
    bool type_clipped = false;
    ForEachMember(node, [&](std::string_view key, const Node& member) {
      if (key == "kind") {
        exception.kind = member.text;
      } else if (key == "type") {
        exception.type = member.text;
      } else if (key == "msg" && member.type == Node::Type::kScalar) {
        exception.message = member.text;
      } else if (key == "serial") {
        exception.serial = IntOf(member);
      } else if (key == "cause") {
        exception.cause = IntOf(member);
      } else if (key == "trunc") {
        exception.clipped = member.IsTrue();
      } else if (key == "escaped") {
        exception.escaped = member.IsTrue();
      } else if (key == "unread") {
        unread = TextsOf(member);
      } else if (key == "oid") {
        exception.oid = IntOf(member);
      } else if (key == "signal") {
        exception.signal = IntOf(member);
      } else if (key == "loc") {
        exception.location = member.text;
      } else if (key == "type_trunc") {
        type_clipped = member.IsTrue();
      }
    });
    if (type_clipped) exception.type += "…";
    if (std::ranges::count(unread, "msg") > 0) exception.message.reset();
    if (std::ranges::count(unread, "type") > 0) exception.type.clear();
  }

  void Read(const Node& node, Value& value) {
    const Node* redaction = nullptr;
    ForEachMember(node, [&](std::string_view key, const Node& member) {
      if (key == "redacted") {
        redaction = &member;
      } else {
        ReadValueMember(key, member, value);
      }
    });
    if (redaction != nullptr) ReadRedaction(*redaction, value);
  }

  void ReadValueMember(std::string_view key, const Node& member, Value& value) {
    if (key == "k") {
      for (const auto& [tag, kind] : kValueKinds) {
        if (tag == member.text) value.kind = kind;
      }
    } else if (key == "v" || key == "text" || key == "why" || key == "repr") {
      value.text = member.text;
      value.truth = member.IsTrue();
    } else if (key == "type") {
      value.type = member.text;
    } else if (key == "fields") {
      value.has_parts = true;
      ReadBindings(member, value.parts);
    } else if (key == "sample" && member.type != Node::Type::kNull) {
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
    } else if (key == "held") {
      value.held = member.IsTrue();
    } else if (key == "ptr" || key == "step") {
      Pointer& pointer = value.pointer ? *value.pointer : value.pointer.emplace();
      (key == "ptr" ? pointer.address : pointer.step) = IntOf(member).value_or(0);
    } else if (key == "stale") {
      value.stale = member.IsTrue();
    } else if (key == "rvalue") {
      value.rvalue = member.IsTrue();
    } else if (key == "inside") {
      Read(member, value.inside.emplace());
    } else if (key == "destroyed") {
      value.destroyed = member.IsTrue();
    } else if (key == "freed") {
      value.freed = true;
    } else if (key == "char") {
      value.is_character = member.IsTrue();
    } else if (key == "escaped") {
      value.escaped = member.IsTrue();
    }
  }

  void ReadRedaction(const Node& node, Value& value) {
    std::string_view digest;
    ForEachMember(node, [&](std::string_view key, const Node& member) {
      if (key == "by") value.withheld = member.text == "name";
      if (key == "digest") digest = member.text;
    });
    if (value.withheld) value.text = digest;
  }

  void ReadBindings(const Node& node, std::vector<Value>& bindings) {
    bindings.reserve(node.children);
    ForEachMember(node, [&](std::string_view name, const Node& member) {
      Value& value = bindings.emplace_back();
      value.name = name;
      Read(member, value);
    });
  }

  void ReadSample(const Node& node, std::vector<Value>& sample) {
    if (!Expect(node.type == Node::Type::kArray)) return;
    sample.reserve(node.children);
    const auto add = [&](const Node& element) { Read(element, sample.emplace_back()); };
    node.ForEachChild([&](const Node& element) {
      if (element.type != Node::Type::kArray) {
        add(element);
      } else if (Expect(element.children == 2)) {
        element.ForEachChild(add);
      }
    });
  }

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

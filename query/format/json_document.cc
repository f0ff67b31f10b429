#include "query/format/json_document.h"

#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "query/base/json_value.h"
#include "query/base/json_writer.h"
#include "query/trace/error_kinds.h"
#include "query/trace/stored_meta.h"

namespace sensorium::query {
namespace {

// Goes up when a field is removed or changes its meaning, and not when one is added.
constexpr int64_t kVersion = 1;
constexpr int64_t kWrongCall = 2;

// Writes as it goes, so that a long answer is not held twice more.
class TextOutput final : public JsonOutput {
 public:
  std::string Line() && { return json_.Take() + "\n"; }

  bool WantsTypes() const override { return false; }

  void Put(bool value) override { json_.Put(value); }
  void Put(int64_t value) override { json_.Put(value); }
  void Put(double value) override { json_.Put(value); }
  void Put(std::string_view value) override { json_.Put(AsDumped(value)); }
  void Put(const JsonChoice& value) override { Put(value.names.at(value.index)); }
  void Put(const JsonScalar& value) override {
    value.is_string ? Put(value.text) : json_.Raw(value.text);
  }

  // Not its stored text, which may hold Python's NaN.
  void Put(const JsonNode* node) override {
    const JsonNode& value = *node;
    if (value.IsObject()) {
      WalkJson(trace::MembersByName(value), *this);
    } else if (value.IsArray()) {
      BeginList();
      for (const JsonNode& element : value) Put(&element);
      End();
    } else if (const auto truth = value.Bool()) {
      Put(*truth);
    } else if (const auto integer = value.Int()) {
      Put(*integer);
    } else if (const auto real = value.Real()) {
      Put(*real);
    } else {
      value.HasText() ? Put(value.text) : json_.Raw("null");
    }
  }

  void BeginList() override {
    json_.StartArray();
    open_are_lists_.push_back(true);
  }

  void BeginMap() override {
    json_.StartObject();
    open_are_lists_.push_back(false);
  }

  bool BeginObject(const char* /*type*/, const char* /*meaning*/) override {
    BeginMap();
    return true;
  }

  void Key(std::string_view name, const char* /*meaning*/, bool /*is_optional*/) override {
    json_.Key(AsDumped(name));
  }

  void End() override {
    open_are_lists_.back() ? json_.EndArray() : json_.EndObject();
    open_are_lists_.pop_back();
  }

 private:
  JsonWriter json_{JsonStrings::kAscii};
  std::vector<bool> open_are_lists_;
};

class SchemaOutput final : public JsonOutput {
 public:
  OrderedJson SchemaOf(const JsonWalker& walk) {
    walk(*this);
    return finished_;
  }

  const std::map<std::string, OrderedJson>& definitions() const { return definitions_; }

  bool WantsTypes() const override { return true; }

  void Put(bool /*value*/) override { Finish({{"type", "boolean"}}); }
  void Put(int64_t /*value*/) override { Finish({{"type", "integer"}}); }
  void Put(double /*value*/) override { Finish({{"type", {"number", "null"}}}); }
  void Put(std::string_view /*value*/) override { Finish({{"type", "string"}}); }
  void Put(const JsonChoice& value) override { Finish({{"enum", value.names}}); }
  void Put(const JsonScalar& /*value*/) override {
    Finish({{"type", {"boolean", "number", "string"}}});
  }
  void Put(const JsonNode* /*value*/) override { Finish(OrderedJson::object()); }

  void BeginList() override { open_.push_back({{{"type", "array"}}, "items"}); }
  void BeginMap() override { open_.push_back({{{"type", "object"}}, "additionalProperties"}); }

  bool BeginObject(const char* type, const char* meaning) override {
    const auto [known, is_new] = definitions_.emplace(type, OrderedJson{{"description", meaning}});
    if (known->second.at("description") != meaning) {
      throw std::logic_error(absl::StrCat("two JSON types are named ", type));
    }
    OrderedJson schema = {
        {"description", meaning}, {"type", "object"}, {"additionalProperties", false}};
    open_.push_back({is_new ? std::move(schema) : OrderedJson(), "", type});
    return is_new;
  }

  void Key(std::string_view name, const char* meaning, bool is_optional) override {
    Open& object = open_.back();
    object.key = name;
    object.meaning = meaning;
    if (!is_optional) object.schema["required"].push_back(name);
  }

  void End() override {
    const Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.type.empty()) return Finish(closed.schema);
    if (!closed.schema.is_null()) definitions_[closed.type] = closed.schema;
    Finish({{"$ref", "#/$defs/" + closed.type}});
  }

 private:
  struct Open {
    OrderedJson schema;
    std::string key;  // Where the next finished schema goes.
    std::string type = {};
    std::string meaning = {};
  };

  void Finish(OrderedJson schema) {
    if (open_.empty()) {
      finished_ = std::move(schema);
      return;
    }
    Open& parent = open_.back();
    if (!parent.meaning.empty()) schema["description"] = parent.meaning;
    (parent.type.empty() ? parent.schema : parent.schema["properties"])[parent.key] =
        std::move(schema);
  }

  std::vector<Open> open_;
  std::map<std::string, OrderedJson> definitions_;
  OrderedJson finished_;
};

struct Error {
  std::string message;
  std::optional<std::string> kind;
};

void Describe(const Error& error, JsonObject& out) {
  out.Type("Error", "Why the call was wrong");
  out.Field("message", error.message, "The cause and the remedy");
  out.Field("kind", error.kind, "As in the invocation log, such as NoSuchTrace");
}

std::string Document(const std::string& command, int64_t exit_status, const char* key,
                     const JsonWalker& walk) {
  TextOutput output;
  JsonObject envelope(output);
  envelope.Type("", "");
  envelope.Field("version", kVersion);
  envelope.Sparse("command", command);
  envelope.Field("exit", exit_status);
  output.Key(key, "", false);
  walk(output);
  output.End();
  return std::move(output).Line();
}

OrderedJson Envelope(const OrderedJson& command, const OrderedJson& exit, const char* key,
                     const OrderedJson& content) {
  return {
      {"type", "object"},
      {"properties",
       {{"version", {{"const", kVersion}}}, {"command", command}, {"exit", exit}, {key, content}}},
      {"required", {"version", "exit", key}},
      {"additionalProperties", false}};
}

}  // namespace

std::string AnswerDocument(const std::string& command, int exit_status, const JsonWalker& answer) {
  return Document(command, exit_status, "answer", answer);
}

std::string ErrorDocument(const std::string& command, const absl::Status& error) {
  return Document(command, kWrongCall, "error", [&error](JsonOutput& output) {
    WalkJson(Error{std::string(error.message()), trace::ErrorKind(error)}, output);
  });
}

std::string SchemaDocument(const std::vector<CommandType>& commands) {
  SchemaOutput output;
  OrderedJson documents = OrderedJson::array();
  for (const auto& [command, answer] : commands) {
    documents.push_back(Envelope({{"const", command}}, {{"enum", {0, 1, 2, 3}}}, "answer",
                                 output.SchemaOf(answer)));
    documents.back()["required"].push_back("command");
  }
  documents.push_back(
      Envelope({{"type", "string"}}, {{"const", kWrongCall}}, "error",
               output.SchemaOf([](JsonOutput& types) { WalkJson(Error(), types); })));
  return DumpAsciiJson<OrderedJson>({{"$schema", "https://json-schema.org/draft/2020-12/schema"},
                                     {"title", "What a sensorium command prints with --json"},
                                     {"oneOf", documents},
                                     {"$defs", output.definitions()}},
                                    2) +
         "\n";
}

}  // namespace sensorium::query

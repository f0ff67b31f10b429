#ifndef QUERY_TRACE_META_H_
#define QUERY_TRACE_META_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "query/base/json_reader.h"
#include "query/trace/sqlite.h"

namespace sensorium::trace {

// A trace's `meta` table, or any value inside it. Whatever is absent, or of another type than the
// one asked for, reads as nothing: it was not measured. Copies share one document.
class Meta {
 public:
  // `env`, `elisions` and the like can be large; under kBrief they are present but null.
  enum class Extent : uint8_t { kBrief, kWhole };

  // A value that is not JSON is reported to the database as damage.
  static Meta Read(Database& database, Extent extent);

  // Absent if the text is not JSON.
  static Meta Parse(std::string_view json);

  Meta() = default;

  Meta operator[](std::string_view key) const;

  bool IsPresent() const { return node_ != nullptr; }
  bool IsNull() const;
  bool IsObject() const;
  bool IsArray() const;
  bool IsTrue() const { return Bool() == true; }

  std::optional<bool> Bool() const;
  std::optional<int64_t> Int() const;
  std::optional<double> Real() const;
  std::optional<std::string> Text() const;
  std::vector<std::string> Texts() const;
  std::vector<Meta> Elements() const;
  std::vector<std::pair<std::string, Meta>> Members() const;  // By name.

  // Any value in a few words: `text`, `3`, `[a, b]`, `x=1 y=2`.
  std::string Describe() const;

  // As it was stored, but for white space. `null` if it is absent.
  std::string Json() const;

 private:
  explicit Meta(std::shared_ptr<const JsonNode> node) : node_(std::move(node)) {}
  Meta Within(const JsonNode& node) const { return Meta({node_, &node}); }

  std::shared_ptr<const JsonNode> node_;
};

}  // namespace sensorium::trace

#endif  // QUERY_TRACE_META_H_

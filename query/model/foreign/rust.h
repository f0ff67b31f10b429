#ifndef QUERY_MODEL_FOREIGN_RUST_H_
#define QUERY_MODEL_FOREIGN_RUST_H_

#include <set>

#include "query/model/foreign/foreign.h"

namespace sensorium::lang {

class Rust final : public Foreign {
 public:
  std::string_view name() const override { return "rust"; }
  std::vector<std::string> InvocationCommand(const trace::RunListing& meta) const override;
  std::optional<std::string> RerecordCommand(const trace::RunMeta& meta,
                                             const RerecordOptions& wanted) const override;
  std::string_view UnitResult() const override { return "()"; }
  RaiseRules raise_rules() const override;
  std::vector<Aside> AsidesOnRaises(trace::Reader& reader) const override;
  std::vector<Raise> JudgeRaises(trace::Reader& reader, const trace::Outline& outline,
                                 EventRange range) const override;
  std::vector<int64_t> TestFrames(trace::Reader& reader) const override;
  std::vector<std::string> ToolchainKeys() const override;
  std::vector<std::string> InfoKeys() const override;
  std::vector<std::string> InfoNotes(const trace::RunMeta& meta) const override;

 private:
  // The code objects that the site table gives this mark: `test` or `main`.
  static std::set<int64_t> CodeMarked(trace::Reader& reader, const char* mark);
};

}  // namespace sensorium::lang

#endif  // QUERY_MODEL_FOREIGN_RUST_H_

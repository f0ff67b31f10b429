#ifndef QUERY_MODEL_FOREIGN_TYPESCRIPT_H_
#define QUERY_MODEL_FOREIGN_TYPESCRIPT_H_

#include "query/model/foreign/foreign.h"

namespace sensorium::lang {

class TypeScript final : public Foreign {
 public:
  std::string_view name() const override { return "typescript"; }
  std::string FocusSpec(const trace::RunMeta& meta, const trace::Code& code) const override;
  std::vector<std::string> InvocationCommand(const trace::RunListing& meta) const override;
  std::optional<std::string> RerecordCommand(const trace::RunMeta& meta,
                                             const RerecordOptions& wanted) const override;
  std::string KindName(const std::string& kind) const override;
  RaiseRules raise_rules() const override;
  std::vector<Aside> AsidesOnRaises(trace::Reader& reader) const override;
  std::vector<Raise> JudgeRaises(trace::Reader& reader, const trace::Outline& outline,
                                 EventRange range) const override;
  bool TasksAreTests() const override { return true; }
  std::vector<int64_t> TestFrames(trace::Reader& reader) const override;
  std::optional<std::string> Subject(const trace::RunListing& meta) const override;
  std::vector<std::string> ToolchainKeys() const override;
  std::vector<std::string> InfoKeys() const override;
  std::vector<std::string> InfoNotes(const trace::RunMeta& meta) const override;
};

}  // namespace sensorium::lang

#endif  // QUERY_MODEL_FOREIGN_TYPESCRIPT_H_

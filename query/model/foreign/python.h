#ifndef QUERY_MODEL_FOREIGN_PYTHON_H_
#define QUERY_MODEL_FOREIGN_PYTHON_H_

#include "query/model/foreign/foreign.h"

namespace sensorium::lang {

class Python final : public Foreign {
 public:
  std::string_view name() const override { return "python"; }
  std::string FocusSpec(const trace::RunMeta& meta, const trace::Code& code) const override;
  std::optional<std::string> RerecordCommand(const trace::RunMeta& meta,
                                             const RerecordOptions& wanted) const override;
  bool Can(const trace::RunMeta& meta, trace::Capability capability) const override;
  bool IsAutomaticTaskName(const std::string& name) const override {
    return name.starts_with("Task-") && name.size() > 5 &&
           name.find_first_not_of("0123456789", 5) == std::string::npos;
  }
  bool IsModuleBody(const std::string& qualname) const override { return qualname == "<module>"; }
  RaiseRules raise_rules() const override;
  std::vector<Aside> AsidesOnRaises(trace::Reader& reader) const override;
  std::vector<Raise> JudgeRaises(trace::Reader& reader, const trace::Outline& outline,
                                 EventRange range) const override;
  std::vector<int64_t> TestFrames(trace::Reader& reader) const override;
  std::vector<std::string> ToolchainKeys() const override;
  std::vector<std::string> InfoKeys() const override;
};

}  // namespace sensorium::lang

#endif  // QUERY_MODEL_FOREIGN_PYTHON_H_

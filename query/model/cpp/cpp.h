#pragma once

#include "query/model/language/language.h"

namespace sensorium::lang {

// C and C++, as cmake-sensorium records them.
class Cpp final : public Language {
 public:
  std::string_view name() const override { return "cpp"; }
  const Spelling& spelling() const override;
  std::string FamilyName(const std::string& qualname) const override;
  std::optional<std::string> DescribeDeparture(const trace::Exception& cause,
                                               std::optional<int64_t> line) const override;
  bool SparesEverydayWords() const override { return true; }
  bool TasksAreTests() const override { return true; }
  bool HasVerdicts() const override { return true; }
  void VisitRaises(trace::Reader& reader, const trace::Outline& outline, EventRange range,
                   RaiseVisitor visit) const override;
  std::vector<std::string> InvocationCommand(const trace::RunListing& meta) const override;
  std::string FocusSpec(const trace::RunMeta& meta, const trace::Code& code) const override;
  std::optional<std::string> RerecordCommand(const trace::RunMeta& meta,
                                             const RerecordOptions& wanted) const override;
  std::optional<std::vector<std::string>> RerunCommand(const trace::RunMeta& meta,
                                                       const Rerun& rerun) const override;
  bool CanBeRerun() const override { return true; }
  std::vector<std::string> InfoKeys() const override;
};

}  // namespace sensorium::lang

#ifndef QUERY_MODEL_FOREIGN_FOREIGN_H_
#define QUERY_MODEL_FOREIGN_FOREIGN_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "query/model/language/language.h"
#include "query/trace/stored_meta.h"

namespace sensorium::lang {

// A language of another recorder: what all of those have in common.
class Foreign : public Language {
 public:
  const Spelling& spelling() const override;
  std::vector<std::string> InvocationCommand(const trace::RunListing& meta) const override;
  std::optional<trace::Process> InvocationEnding(const trace::RunListing& meta) const override;
  void VisitRaises(trace::Reader& reader, const trace::Outline& outline, EventRange range,
                   RaiseVisitor visit) const final;

 protected:
  // Another recorder's raises are few enough to be judged all at once.
  virtual std::vector<Raise> JudgeRaises(trace::Reader& reader, const trace::Outline& outline,
                                         EventRange range) const = 0;

  // The frames of the functions that `is_test` picks, in order.
  static std::vector<int64_t> FramesOf(trace::Reader& reader,
                                       const std::function<bool(const trace::Code&)>& is_test);

  // `cd DIRECTORY && RECORDER --focus SPEC... REST`, with the run's own focus before the wish's.
  static std::string FocusedCommand(const trace::RunMeta& meta, const RerecordOptions& wanted,
                                    const std::optional<std::string>& directory,
                                    std::vector<std::string> recorder,
                                    const std::vector<std::string>& rest);
};

}  // namespace sensorium::lang

#endif  // QUERY_MODEL_FOREIGN_FOREIGN_H_

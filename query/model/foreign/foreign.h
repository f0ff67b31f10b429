#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "query/model/language/language.h"
#include "query/model/tables/reader.h"
#include "query/trace/stored_meta.h"

namespace sensorium::lang {

// A language of another recorder: what all of those have in common.
class Foreign : public Language {
 public:
  const Spelling& spelling() const override;
  std::vector<std::string> InvocationCommand(const trace::RunListing& meta) const override;
  std::optional<trace::Process> InvocationEnding(const trace::RunListing& meta) const override;

 protected:
  // The frames of the functions that `is_test` picks, in order.
  static std::vector<int64_t> FramesOf(trace::Reader& reader,
                                       const std::function<bool(const trace::Code&)>& is_test);

  // `cd DIRECTORY && RECORDER --focus SPEC... REST`, with the run's own focus first.
  static std::string FocusedCommand(const trace::RunMeta& meta, const RerecordOptions& wanted,
                                    const std::optional<std::string>& directory,
                                    std::vector<std::string> recorder,
                                    const std::vector<std::string>& rest);
};

// Each is in a file of its own.
const Language* NewC();
const Language* NewPython();
const Language* NewRust();
const Language* NewTypeScript();

// Gives the trace of another recorder or an earlier edition every table and column of ours, so that
// one query serves all. They are temporary: the file is not touched.
void AddStandIns(trace::Reader& reader);

}  // namespace sensorium::lang

// Writes the traces of tests that have passed while others still run, when a core is often idle.
//
// What a trace keeps is decided only when all have run. So these are drafts, which go by the cut of
// the tests so far and lie beside their spools. One becomes the trace if the final cut treats its
// process alike. Otherwise it is only time lost, and the result is the same either way.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/cmake-sensorium/convert/trace_builder.h"

namespace sensorium::convert {

class Drafts {
 public:
  Drafts(trace::Store store, InvocationRecord invocation);

  // For a launch that is over.
  void Add(Launch launch);
  // Does a little of the work. Returns whether there is more.
  bool WriteNext();

  // After the last of those. Puts the process's draft in the store if it will do. Several threads
  // may call it at once.
  std::optional<TraceSummary> Adopt(ConversionContext& conversion, const Launch& launch,
                                    const Process& process) const;

 private:
  struct Waiting {
    Launch launch;
    size_t first_unit = 0;
    size_t next_process = 0;
  };
  struct Draft {
    std::string basis;
    TraceSummary summary;
    std::unique_ptr<ConversionContext> conversion;
  };

  void CutByThoseSoFar(Waiting& waiting) const;
  void Write(const Launch& launch, const Process& process);

  const trace::Store store_;
  const InvocationRecord invocation_;
  int64_t room_;
  std::vector<CutUnit> units_;
  std::deque<Waiting> waiting_;
  std::map<std::filesystem::path, Draft> drafts_;  // By spool.
};

}  // namespace sensorium::convert

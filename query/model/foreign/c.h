#ifndef QUERY_MODEL_FOREIGN_C_H_
#define QUERY_MODEL_FOREIGN_C_H_

#include "query/model/foreign/foreign.h"

namespace sensorium::lang {

// C as another recorder writes it. What cmake-sensorium records is `cpp`.
class C final : public Foreign {
 public:
  std::string_view name() const override { return "c"; }
  std::optional<std::string> RerecordCommand(const trace::RunMeta& meta,
                                             const RerecordOptions& wanted) const override;
  std::optional<std::string> DescribeDeparture(const trace::Exception& cause,
                                               std::optional<int64_t> line) const override;
  std::vector<Raise> JudgeRaises(trace::Reader& reader, const trace::Outline& outline,
                                 EventRange range) const override;
  std::vector<int64_t> TestFrames(trace::Reader& reader) const override;
  std::vector<std::string> InfoKeys() const override;
};

}  // namespace sensorium::lang

#endif  // QUERY_MODEL_FOREIGN_C_H_

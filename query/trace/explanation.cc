#include "query/trace/explanation.h"

#include "query/trace/meta_codec.h"

namespace sensorium::trace {
namespace {

struct ExplanationKey {
  std::optional<Explanation> explanation;
  SENSORIUM_KEYS(explanation)
};

}  // namespace

std::optional<Explanation> Explanation::Of(const RunDetails& details) {
  ExplanationKey key;
  if (details.stored != nullptr) Decode(*details.stored, key);
  return key.explanation;
}

MetaRows Explanation::Rows() const {
  MetaRows rows;
  AddRows(ExplanationKey{*this}, rows);
  return rows;
}

}  // namespace sensorium::trace

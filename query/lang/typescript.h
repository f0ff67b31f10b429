#ifndef QUERY_LANG_TYPESCRIPT_H_
#define QUERY_LANG_TYPESCRIPT_H_

#include "query/lang/foreign.h"

namespace sensorium::lang {

class TypeScript final : public Foreign {
 public:
  std::string_view name() const override { return "typescript"; }
  std::string FocusSpec(const trace::Meta& meta, const trace::Code& code) const override;
  std::vector<std::string> InvocationCommand(const trace::Meta& meta) const override;
  std::optional<std::string> RerecordCommand(const trace::Meta& meta,
                                             const Wish& wish) const override;
};

}  // namespace sensorium::lang

#endif  // QUERY_LANG_TYPESCRIPT_H_

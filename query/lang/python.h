#ifndef QUERY_LANG_PYTHON_H_
#define QUERY_LANG_PYTHON_H_

#include "query/lang/foreign.h"

namespace sensorium::lang {

class Python final : public Foreign {
 public:
  std::string_view name() const override { return "python"; }
  std::string FocusSpec(const trace::Meta& meta, const trace::Code& code) const override;
  std::optional<std::string> RerecordCommand(const trace::Meta& meta,
                                             const Wish& wish) const override;
};

}  // namespace sensorium::lang

#endif  // QUERY_LANG_PYTHON_H_

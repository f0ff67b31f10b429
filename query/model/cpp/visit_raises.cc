#include "query/model/cpp/visit_raises.h"

#include "query/model/cpp/cpp.h"
#include "query/model/cpp/raises.h"

namespace sensorium::lang {

void VisitRaises(const Language& language, trace::Reader& reader, const trace::Outline& outline,
                 EventRange range, const std::function<void(const Raise&)>& visit) {
  if (dynamic_cast<const Cpp*>(&language) == nullptr) {
    for (const Raise& raise : language.JudgeRaises(reader, outline, range)) visit(raise);
    return;
  }
  const NextRaise next_thrown = JudgeCppExceptions(reader, outline, range);
  const NextRaise next_error = JudgeCppErrorValues(reader, range);
  std::optional<Raise> thrown = next_thrown();
  std::optional<Raise> error = next_error();
  while (thrown || error) {
    if (thrown && (!error || thrown->origin.id < error->origin.id)) {
      visit(*thrown);
      thrown = next_thrown();
    } else if (error) {
      visit(*error);
      error = next_error();
    }
  }
}

}  // namespace sensorium::lang

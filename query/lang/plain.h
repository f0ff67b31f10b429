#ifndef QUERY_LANG_PLAIN_H_
#define QUERY_LANG_PLAIN_H_

#include "query/lang/language.h"

namespace sensorium::lang {

// A language of another recorder, read by the rules that all of format 4 shares.
class Plain final : public Language {
 public:
  explicit Plain(std::string_view name) : name_(name) {}

  std::string_view name() const override { return name_; }

  const Spelling& spelling() const override {
    static constexpr Spelling kSpelling = {
        .yes = "True", .no = "False", .null = "None", .quote = '\'', .no_result = "?"};
    return kSpelling;
  }

  std::vector<std::string> InvocationCommand(const trace::Meta& meta) const override {
    return meta["driver_command"].Texts();
  }

 private:
  std::string name_;
};

}  // namespace sensorium::lang

#endif  // QUERY_LANG_PLAIN_H_

// Finds the copies of texts that were withheld somewhere else.

#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "query/trace/redact/text_spans.h"

namespace sensorium::trace {

using SecretTexts = std::set<std::string, std::less<>>;

bool IsPath(std::string_view text);

// What to look for elsewhere: the text without the blanks or padding around it. Empty if it is a
// path, or so short that ordinary text would match by chance.
std::string_view SpreadPartOf(std::string_view withheld);

// Immutable, so any number of threads may share one.
class KnownSecrets {
 public:
  explicit KnownSecrets(const SecretTexts& secrets);

  // How many it was made from.
  size_t size() const { return size_; }

  // Finds each secret, also with the escapes of C, JSON or a URL, and also where the start or the
  // end of the text cuts it.
  void Find(std::string_view text, Spans& spans) const;

  bool Has(std::string_view text) const;

  // Whether these bytes are the start of a secret, or start with one.
  bool HasOneThatStartsLike(std::string_view bytes) const;

 private:
  size_t HashAt(const char* bytes) const;
  void AddSpelling(std::string spelling);
  size_t LengthOfCopyAt(std::string_view rest) const;
  std::string_view ClippedStartAtEndOf(std::string_view text) const;

  size_t size_;
  size_t longest_ = 0;
  SecretTexts spellings_;
  SecretTexts reversed_;
  int hash_bits_ = 0;
  std::vector<bool> starts_;
  std::vector<bool> ends_;
};

}  // namespace sensorium::trace

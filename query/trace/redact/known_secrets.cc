// Every byte of a trace's text may pass through here, against any number of secrets. So the first
// and the last six bytes of each secret are hashed into two tables of bits, which rule out nearly
// every position. At the others a sorted set of the secrets decides: where one may start, it gives
// the longest that the text goes on with; where one may end, the same set spelled backwards says
// whether the text so far is the tail of one, as when a parser has moved into it.

#include "query/trace/redact/known_secrets.h"

#include <re2/re2.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "query/trace/redact/secret_names.h"

namespace sensorium::trace {
namespace {

constexpr size_t kShortestSecret = 6;
// Of a part of a secret. Fewer bytes would take the word `password` for a part of `password123`.
constexpr size_t kShortestPart = 10;
// But no whole word need end a text that was clipped, so there a shorter start of one is withheld.
constexpr size_t kShortestClippedPart = 3;
constexpr size_t kBitsPerSpelling = 128;
constexpr size_t kFewestBits = 1 << 15;
constexpr size_t kPiece = 12;
constexpr size_t kShortestInPieces = 2 * kPiece;
// A text as long as this may have been clipped, and a secret known only up to there.
constexpr size_t kMaybeClipped = 128;

template <typename Keeps>
std::string WithHexEscapes(std::string_view text, const char* prefix, const Keeps& keeps) {
  std::string spelled;
  for (const unsigned char c : text) {
    if (keeps(c)) {
      spelled += static_cast<char>(c);
    } else {
      absl::StrAppendFormat(&spelled, "%s%02X", prefix, c);
    }
  }
  return spelled;
}

bool IsGenerated(std::string_view piece) {
  return LooksLikeCredential(piece) || (std::ranges::all_of(piece, absl::ascii_isxdigit) &&
                                        !std::ranges::all_of(piece, absl::ascii_isdigit));
}

// The letters and digits that touch a piece are those of the pieces beside it, cut short.
std::string_view WithRestOfPiece(std::string_view text, size_t at, size_t length) {
  size_t end = at + length;
  if (length == kPiece && IsGenerated(text.substr(at, length))) {
    for (size_t left = 2 * kPiece; left > 0 && at > 0 && absl::ascii_isalnum(text[at - 1]); --left)
      --at;
    for (size_t left = 2 * kPiece; left > 0 && end < text.size() && absl::ascii_isalnum(text[end]);
         --left)
      ++end;
  }
  return text.substr(at, end - at);
}

bool HasOneStartingWith(const SecretTexts& texts, std::string_view start) {
  const auto next = texts.lower_bound(start);
  return next != texts.end() && next->starts_with(start);
}

}  // namespace

bool IsPath(std::string_view text) {
  // Base64 may start with a slash too, but seldom with the name of a top directory.
  static const RE2 kPath(R"((?:~|\.\.?)/.*|/[A-Za-z][a-z0-9._-]+(?:/.*)?)", RE2::Latin1);
  return text.find('/') < 3 && RE2::FullMatch({text.data(), text.size()}, kPath);
}

std::string_view SpreadPartOf(std::string_view withheld) {
  constexpr std::string_view kPadding(" \t\r\n\0\xff", 6);
  std::string_view text = withheld.substr(0, withheld.find_last_not_of(kPadding) + 1);
  text.remove_prefix(std::min(text.find_first_not_of(kPadding), text.size()));
  const std::string_view marker = kRedactedMarker;
  const bool is_spread = text.size() >= kShortestSecret && !IsPath(text) &&
                         marker.find(text) == std::string_view::npos &&
                         text.find(marker) == std::string_view::npos;
  return is_spread ? text : std::string_view();
}

KnownSecrets::KnownSecrets(const SecretTexts& secrets) : size_(secrets.size()) {
  for (const std::string& secret : secrets) {
    AddSpelling(secret);
    // A long one may be wrapped or printed in part. No ordinary text matches a piece of this kind.
    for (size_t at = 0; secret.size() >= kShortestInPieces && at + kPiece <= secret.size();
         at += kPiece) {
      if (std::string piece = secret.substr(at, kPiece); IsGenerated(piece))
        AddSpelling(std::move(piece));
    }
    if (std::ranges::all_of(secret, absl::ascii_isalnum)) continue;
    const std::string escaped = absl::StrReplaceAll(
        secret, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}, {"\r", "\\r"}, {"\t", "\\t"}});
    AddSpelling(escaped);
    AddSpelling(WithHexEscapes(escaped, "\\x", absl::ascii_isprint));
    AddSpelling(WithHexEscapes(secret, "%", [](unsigned char c) {
      return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.' || c == '~';
    }));
    if (secret.find('\n') == std::string::npos) continue;
    // Its lines may be printed apart, or as a diff.
    for (const absl::string_view line : absl::StrSplit(secret, '\n')) {
      const std::string_view part = SpreadPartOf({line.data(), line.size()});
      if (part.size() >= kShortestPart) AddSpelling(std::string(part));
    }
  }
  hash_bits_ =
      static_cast<int>(std::bit_width(std::max(spellings_.size() * kBitsPerSpelling, kFewestBits)));
  starts_.resize(size_t{1} << hash_bits_);
  ends_.resize(starts_.size());
  for (const std::string& spelling : spellings_) {
    starts_[HashAt(spelling.data())] = true;
    ends_[HashAt(&spelling[spelling.size() - kShortestSecret])] = true;
  }
}

size_t KnownSecrets::HashAt(const char* bytes) const {
  uint32_t first = 0;
  uint16_t rest = 0;
  static_assert(sizeof first + sizeof rest == kShortestSecret);
  std::memcpy(&first, bytes, sizeof first);
  std::memcpy(&rest, bytes + sizeof first, sizeof rest);
  return ((uint64_t{rest} << 32 | first) * 0x9e3779b97f4a7c15) >> (64 - hash_bits_);
}

void KnownSecrets::AddSpelling(std::string spelling) {
  if (spelling.size() < kShortestSecret) return;
  longest_ = std::max(longest_, spelling.size());
  reversed_.emplace(spelling.rbegin(), spelling.rend());
  spellings_.insert(std::move(spelling));
}

size_t KnownSecrets::LengthOfCopyAt(std::string_view rest) const {
  if (rest.size() >= kShortestPart && HasOneStartingWith(spellings_, rest)) return rest.size();
  // Any secret that `wanted` starts with is also a start of the last one that sorts before it.
  for (std::string_view wanted = rest; wanted.size() >= kShortestSecret;) {
    const auto after = spellings_.upper_bound(wanted);
    if (after == spellings_.begin()) break;
    const std::string& before = *std::prev(after);
    wanted = wanted.substr(0, std::ranges::mismatch(wanted, before).in1 - wanted.begin());
    if (wanted.size() < before.size()) continue;
    if (before.size() < kMaybeClipped) return before.size();
    return std::min(rest.find_first_of(" \t\r\n\"'", before.size()), rest.size());
  }
  return 0;
}

std::string_view KnownSecrets::ClippedStartAtEndOf(std::string_view text) const {
  for (size_t size = kShortestPart - 1;
       text.size() >= kMaybeClipped && size >= kShortestClippedPart; --size) {
    const std::string_view end = text.substr(text.size() - size);
    if (HasOneStartingWith(spellings_, end)) return end;
  }
  return {};
}

void KnownSecrets::Find(std::string_view text, Spans& spans) const {
  if (spellings_.empty()) return;
  if (const std::string_view end = ClippedStartAtEndOf(text); !end.empty()) spans.push_back(end);
  for (size_t at = 0, end = kShortestSecret; end <= text.size(); ++at, ++end) {
    const size_t hash = HashAt(&text[at]);
    if (const size_t length = starts_[hash] ? LengthOfCopyAt(text.substr(at)) : 0; length != 0)
      spans.push_back(WithRestOfPiece(text, at, length));
    if (ends_[hash] && end >= kShortestPart && end < longest_) {
      const std::string_view tail = text.substr(0, end);
      if (HasOneStartingWith(reversed_, std::string(tail.rbegin(), tail.rend())))
        spans.push_back(tail);
    }
  }
}

bool KnownSecrets::Has(std::string_view text) const {
  return text.size() >= kShortestSecret && starts_[HashAt(&text.front())] &&
         spellings_.contains(text);
}

bool KnownSecrets::HasOneThatStartsLike(std::string_view bytes) const {
  return bytes.size() >= kShortestSecret && starts_[HashAt(&bytes.front())] &&
         (HasOneStartingWith(spellings_, bytes) || LengthOfCopyAt(bytes) != 0);
}

}  // namespace sensorium::trace

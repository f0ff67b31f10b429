// Command-line words: splitting text into them, quoting them, and finding near misses among them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sensorium {

// Splits at white space, honouring quotes and backslashes, as in a response file or CMAKE_C_FLAGS.
std::vector<std::string> SplitWords(std::string_view text);

// Compilers and shells disagree about a backslash inside quotes, so for both it goes outside them.
enum class WordReader : uint8_t { kShell, kShellOrCompiler };

// The word as a shell and SplitWords read it back; quoted only if it needs to be.
std::string QuoteWord(std::string_view word, WordReader reader = WordReader::kShellOrCompiler);
std::string QuoteWords(const std::vector<std::string>& words);

// The `limit` names that take the fewest edits to reach from `wanted`, the closest first.
std::vector<std::string> ClosestNames(std::string_view wanted, std::vector<std::string> names,
                                      size_t limit);

}  // namespace sensorium

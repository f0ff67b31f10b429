// What the words of a name or a literal say about testing. The plugin uses this too.
#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

#include <string>

namespace sensorium {

// The runs of letters in a text, also parted at each hump of camel case, in lower case.
class Words {
public:
  explicit Words(llvm::StringRef Text) {
    const auto at = [&](size_t Index) { return Index < Text.size() ? Text[Index] : ' '; };
    for (size_t Index = 0; Index < Text.size(); ++Index) {
      if (!llvm::isAlpha(Text[Index]))
        continue;
      const char Before = at(Index - 1);
      const bool IsHump =
          llvm::isUpper(Text[Index]) && (llvm::isLower(Before) || llvm::isLower(at(Index + 1)));
      if (!llvm::isAlpha(Before) || IsHump)
        All.emplace_back();
      All.back() += llvm::toLower(Text[Index]);
    }
  }

  bool has(std::initializer_list<llvm::StringRef> Wanted) const {
    return llvm::any_of(All, [&](llvm::StringRef Word) { return is_contained(Wanted, Word); });
  }
  bool hasPair(llvm::StringRef First, std::initializer_list<llvm::StringRef> Second) const {
    for (size_t Index = 1; Index < All.size(); ++Index)
      if (All[Index - 1] == First && is_contained(Second, llvm::StringRef(All[Index])))
        return true;
    return false;
  }
  bool startsWith(llvm::StringRef Word) const { return !All.empty() && All.front() == Word; }
  bool endsWith(std::initializer_list<llvm::StringRef> Wanted) const {
    return !All.empty() && is_contained(Wanted, llvm::StringRef(All.back()));
  }

  // Also run together with another word, as in `xmltest` and `testsuite`.
  bool saysTest() const {
    return llvm::any_of(All, [](llvm::StringRef Word) {
      Word.consume_back("s");
      return (Word.starts_with("test") || Word.ends_with("test")) &&
             !llvm::is_contained({"latest", "fastest", "shortest", "smartest", "lightest",
                                  "hottest", "fittest", "contest", "protest", "attest", "hittest",
                                  "testament", "testimony", "testnet"},
                                 Word);
    });
  }

  bool saysFailure() const {
    return hasPair("not", {"ok"}) || llvm::any_of(All, [](llvm::StringRef Word) {
             Word.consume_front("n"); // As in `nfails`.
             Word.consume_front("um");
             return (Word.starts_with("fail") && Word != "failing" && Word != "failover") ||
                    Word.starts_with("mismatch");
           });
  }

  // Words that a complaint has, and much else.
  bool hintsAtFailure() const {
    return has({"err",       "errs",     "error",   "errors",     "errorf",    "nerr",
                "nerrors",   "wrong",    "bad",     "missed",     "problems",  "complaints",
                "incorrect", "expected", "wanted",  "unexpected", "assertion", "assert",
                "got",       "should",   "differs", "differ",     "fatal",     "broken"});
  }

  bool saysSuccess() const {
    return !hasPair("not", {"ok"}) &&
           has({"ok", "okay", "pass", "passed", "passes", "npass", "success", "successes",
                "succeeded", "successful", "good"});
  }

  // A failure that was asked for, or a test that was not run.
  bool excuses() const {
    return has({"skip", "skipped", "skipping", "todo", "ignored", "xfail", "correctly"}) ||
           hasPair("as", {"expected"}) || hasPair("caught", {"expected"}) ||
           hasPair("got", {"expected"});
  }

private:
  llvm::SmallVector<std::string, 4> All;
};

} // namespace sensorium

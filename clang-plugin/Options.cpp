#include "clang-plugin/Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace sensorium {

namespace {

std::string percentDecoded(StringRef Text) {
  std::string Result;
  while (!Text.empty()) {
    uint8_t Byte = 0;
    const bool IsEscape =
        Text.size() >= 3 && Text[0] == '%' && tryGetHexFromNibbles(Text[1], Text[2], Byte);
    Result += IsEscape ? static_cast<char>(Byte) : Text[0];
    Text = Text.drop_front(IsEscape ? 3 : 1);
  }
  return Result;
}

} // namespace

Expected<Options> Options::parse(ArrayRef<std::string> Arguments) {
  Options Result;
  for (const StringRef Argument : Arguments) {
    const auto [Key, Encoded] = Argument.split('=');
    const std::string Decoded = percentDecoded(Encoded);
    const StringRef Value = Decoded;
    if (Key == "root") {
      Result.Root = Value;
    } else if (Key == "work-tree") {
      Result.WorkTree = Value;
    } else if (Key == "build") {
      Result.BuildTrees.emplace_back(Value);
    } else if (Key == "focus") {
      Result.Focus.emplace_back(Value);
    } else if (Key == "index") {
      Result.IndexFile = Encoded;
    } else if (Key == "include" || Key == "exclude") {
      if (Error Fault = GlobPattern::create(Value).takeError())
        return createStringError("--" + Key + " '" + Value + "': " + toString(std::move(Fault)));
      (Key == "include" ? Result.Include : Result.Exclude).emplace_back(Value);
    } else if (Key == "text-view") {
      std::optional<abi::TypeView> View = abi::ParseTypeView(Value);
      if (!View)
        return createStringError("--type-view '" + Value + "' needs " + abi::kTypeViewForms);
      Result.TypeViews.push_back(*std::move(View));
    } else {
      return createStringError("unknown plugin argument '" + Argument + "'");
    }
  }
  if (Result.Root.empty())
    return createStringError("name the source directory with -fplugin-arg-sensorium-root=DIR");
  return Result;
}

} // namespace sensorium

#include "clang-plugin/SourceDigests.h"

#include "clang-plugin/Listeners.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SHA256.h"

using namespace clang;

namespace sensorium {

StringRef SourceDigests::of(const SourceManager &Sources, SourceLocation Location, StringRef Path) {
  const auto [Entry, IsNew] = Known.try_emplace(Path);
  if (!IsNew)
    return Entry->second;
  const auto DigestOf = [](StringRef Text) {
    Text.consume_back(listenerInclude());
    return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(Text)), /*LowerCase=*/true);
  };
  Location = Sources.getExpansionLoc(Location);
  // Preprocessed input, as under -save-temps, only names its sources.
  if (llvm::sys::fs::equivalent(Sources.getFilename(Location), Path))
    Entry->second = DigestOf(Sources.getBufferData(Sources.getFileID(Location)));
  else if (const auto File = llvm::MemoryBuffer::getFile(Path))
    Entry->second = DigestOf((*File)->getBuffer());
  return Entry->second;
}

} // namespace sensorium

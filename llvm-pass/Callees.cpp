#include "llvm-pass/Callees.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"

#include <cstdlib>

using namespace llvm;

namespace sensorium {
namespace {

bool startsWithAny(StringRef Name, std::initializer_list<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

} // namespace

Function *calleeOf(const CallBase &Call) { return dyn_cast<Function>(Call.getCalledOperand()); }

std::string baseNameOf(const Function &F) {
  std::string Symbol = F.getName().str();
  ItaniumPartialDemangler Name;
  if (!F.getName().starts_with("_Z") || Name.partialDemangle(Symbol.c_str()))
    return Symbol;
  const std::unique_ptr<char, decltype(&std::free)> Base(Name.getFunctionBaseName(nullptr, nullptr),
                                                         &std::free);
  return Base ? Base.get() : Symbol;
}

bool isStandard(const Function &F, const TargetLibraryInfo &Library) {
  LibFunc Known{};
  return F.isIntrinsic() || isPrinter(F) || Library.getLibFunc(F.getName(), Known) ||
         startsWithAny(F.getName(), {"_ZS", "_ZNS", "_ZNKS", "_ZN9__gnu_cxx", "__cxa_", "__errno",
                                     "__sensorium_", "__clang_", "__ubsan_", "strerror"});
}

bool isPrinter(const Function &F) {
  StringRef Name = F.getName();
  if (startsWithAny(Name, {"_ZStls", "_ZNSols", "_ZNSo3put", "_ZNSo5write", "_ZSt5print",
                           "_ZSt7println", "_ZNSt3__1ls", "_ZNSt3__113basic_ostreamIcNS_11char_"}))
    return true;
  if (Name.consume_back("_chk"))
    Name.consume_front("__");
  Name.consume_front("v");
  return is_contained({"printf", "fprintf", "dprintf", "sprintf", "snprintf", "puts", "fputs",
                       "putchar", "putc", "fputc", "fwrite", "write", "perror"},
                      Name);
}

std::optional<StringRef> literalIn(const Value *V) {
  const auto *Data = dyn_cast<GlobalVariable>(V);
  StringRef Text;
  if (!Data || !Data->hasPrivateLinkage() || !Data->hasInitializer() ||
      !isa<ConstantDataArray>(Data->getInitializer()) || !getConstantStringInfo(Data, Text))
    return std::nullopt;
  return Text;
}

bool namesOwnFile(StringRef Text, const Instruction &I) {
  const DILocation *Location = I.getDebugLoc();
  return Location && Text.contains(sys::path::filename(Location->getFilename()));
}

} // namespace sensorium

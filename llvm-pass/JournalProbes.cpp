// This runs for nearly every call, so it is in the function and not in the runtime. It is assembly
// because at -O0 each of its tests would otherwise send every value through the stack, and because
// the inliner should not take it for a large body. rt/thread.h explains the gate.
//
// Each piece has one store that commits it, that of the cursor. It reads back as little as it can
// of what the last piece stored, which costs more than any number of stores.
#include "llvm-pass/JournalProbes.h"

#include "rt/abi/journal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using sensorium::abi::JournalEntry;
using sensorium::abi::Thread;
using sensorium::abi::ThreadLocal;

namespace sensorium {
namespace {

// Both pieces have these outputs first.
enum Output : unsigned { Token, Local, Epoch, Scratch, Entry, CommonOutputs };

std::string operand(unsigned Index, StringRef Modifier = "") {
  return formatv("${{{0}{1}}", Index, Modifier);
}

// Puts text in place of each [name].
std::string filledIn(StringRef Code, ArrayRef<std::pair<StringRef, std::string>> Own) {
  const auto number = [](uint64_t Value) { return std::to_string(Value); };
  static const StringMap<std::string> Common = {
      {"token", operand(Token)},
      {"token16", operand(Token, ":w")},
      {"token32", operand(Token, ":k")},
      {"local", operand(Local)},
      {"epoch", operand(Epoch)},
      {"epoch32", operand(Epoch, ":k")},
      {"scratch", operand(Scratch)},
      {"scratch32", operand(Scratch, ":k")},
      {"scratch16", operand(Scratch, ":w")},
      {"entry", operand(Entry)},
      {"entry32", operand(Entry, ":k")},
      {"local_symbol", SENSORIUM_LOCAL_SYMBOL},
      {"epoch_symbol", SENSORIUM_EPOCH_SYMBOL},
      {"release", ".Lsensorium_release${:uid}"},
      {"end", ".Lsensorium_end${:uid}"},
      {"kBusyGate", number(abi::kBusyGate)},
      {"kNextCall", number(abi::TokenOf(1, 1))},
      {"kEntryShift", number(abi::kTokenDepthBits - Log2_64(sizeof(JournalEntry)))},
      {"kEntryMask", number(sizeof(abi::Journal) - sizeof(JournalEntry))},
      {".gate", number(offsetof(ThreadLocal, gate))},
      {".thread", number(offsetof(ThreadLocal, thread))},
      {".is_counted", number(offsetof(ThreadLocal, is_counted))},
      {".line", number(offsetof(Thread, line))},
      {".cursor", number(offsetof(Thread, cursor))},
      {".floor", number(offsetof(Thread, floor))},
      {".limit", number(offsetof(Thread, limit))},
      {".journal", number(offsetof(Thread, journal))},
      {".function", number(offsetof(JournalEntry, function))},
      {".call_line", number(offsetof(JournalEntry, call_line))},
      {".token", number(offsetof(JournalEntry, token))},
      {".result", number(offsetof(JournalEntry, result))}};
  std::string Text;
  for (size_t Open = 0; (Open = Code.find('[')) != StringRef::npos;) {
    Text += Code.take_front(Open);
    const auto [Name, Rest] = Code.drop_front(Open + 1).split(']');
    const auto *Found = find_if(Own, [&](const auto &Each) { return Each.first == Name; });
    Text += Found != Own.end() ? Found->second : Common.at(Name);
    Code = Rest;
  }
  return Text + Code.str();
}

static_assert(offsetof(Thread, line) == 0, "An activation's line is also its thread.");
static_assert(isPowerOf2_64(sizeof(JournalEntry)) && isPowerOf2_64(abi::kJournalCalls));

constexpr StringLiteral TakeGate = R"(movq [local_symbol]@GOTTPOFF(%rip), [local]
movq [epoch_symbol]@GOTPCREL(%rip), [epoch]
movl ([epoch]), [epoch32]
cmpl [epoch32], %fs:[.gate]([local])
jne [end]
movl $$[kBusyGate], %fs:[.gate]([local])
)";

// From the token in [entry].
constexpr StringLiteral FindEntry = R"(shrq $$[kEntryShift], [entry]
andl $$[kEntryMask], [entry32]
addq [.journal]([thread]), [entry]
)";

constexpr StringLiteral ReleaseGate = R"([release]:
movl [epoch32], %fs:[.gate]([local])
[end]:)";

constexpr StringLiteral BeginEntry = R"(movl [site], [scratch32]
movq %fs:[.is_counted]([local]), [entry]
cmpb $$0, ([entry],[scratch])
je [release]
movq %fs:[.thread]([local]), [thread]
movq [.cursor]([thread]), [entry]
cmpq [.limit]([thread]), [entry]
jae [release]
addq $$[kNextCall], [entry]
movq [entry], [token]
)";

constexpr StringLiteral EndEntry = R"(movl [scratch32], [.function]([entry])
movl [.line]([thread]), [scratch32]
movl [scratch32], [.call_line]([entry])
movq [token], [.token]([entry])
movq [token], [.cursor]([thread])
movl $$0, [.line]([thread])
)";

// The call must be this thread's, unsettled and innermost.
constexpr StringLiteral BeginReturn = R"(cmpq %fs:[.thread]([local]), [thread]
jne [release]
cmpq [.floor]([thread]), [token]
jb [release]
movq [.cursor]([thread]), [scratch]
cmpw [scratch16], [token16]
jne [release]
movq [token], [entry]
)";

constexpr StringLiteral EndReturn = R"(movq [result], [.result]([entry])
decq [scratch]
movq [scratch], [.cursor]([thread])
movl [.call_line]([entry]), [scratch32]
movl [scratch32], [.line]([thread])
xorl [token32], [token32]
)";

CallInst *addCode(IRBuilder<> &Builder, const std::string &Code, ArrayRef<Type *> MoreOutputs,
                  ArrayRef<Value *> Inputs, StringRef InputConstraints) {
  SmallVector<Type *> Outputs(CommonOutputs, Builder.getInt64Ty());
  append_range(Outputs, MoreOutputs);
  const SmallVector<Type *> InputTypes(map_range(Inputs, [](Value *V) { return V->getType(); }));
  const std::string Constraints = join(SmallVector<StringRef>(Outputs.size(), "=&r,"), "") +
                                  InputConstraints.str() + "~{memory},~{flags}";
  auto *Signature = FunctionType::get(StructType::get(Builder.getContext(), Outputs), InputTypes,
                                      /*isVarArg=*/false);
  CallInst *Call = Builder.CreateCall(
      InlineAsm::get(Signature, Code, Constraints, /*hasSideEffects=*/true), Inputs);
  Call->setDoesNotThrow();
  return unsanitized(Call);
}

} // namespace

Activation journalEntry(IRBuilder<> &Builder, GlobalVariable *Site, ArrayRef<Value *> Words) {
  enum Operand : unsigned { OwnThread = CommonOutputs, SiteId, FirstWord };
  static_assert(offsetof(abi::Site, id) == 0);
  SmallVector<Value *> Inputs = {Site};
  std::string Constraints = "*m,";
  std::string Code = ("xorl [token32], [token32]\n" + TakeGate + BeginEntry + FindEntry).str();
  for (const auto &[Index, Word] : enumerate(Words)) {
    Inputs.push_back(Word);
    Constraints += "r,";
    Code += formatv("movq {0}, {1}([entry])\n", operand(FirstWord + Index),
                    offsetof(JournalEntry, words) + Index * sizeof(uint64_t));
  }
  Code += (EndEntry + ReleaseGate).str();
  CallInst *Call =
      addCode(Builder, filledIn(Code, {{"thread", operand(OwnThread)}, {"site", operand(SiteId)}}),
              Builder.getPtrTy(), Inputs, Constraints);
  Call->addParamAttr(
      0, Attribute::get(Builder.getContext(), Attribute::ElementType, Builder.getInt32Ty()));
  return {Builder.CreateExtractValue(Call, OwnThread), Builder.CreateExtractValue(Call, Token)};
}

Value *journalReturn(IRBuilder<> &Builder, Activation Entered, Value *Result) {
  enum Operand : unsigned { OwnThread = CommonOutputs, ResultWord };
  static const std::string Code =
      filledIn((TakeGate + BeginReturn + FindEntry + EndReturn + ReleaseGate).str(),
               {{"thread", operand(OwnThread)}, {"result", operand(ResultWord)}});
  CallInst *Call = addCode(Builder, Code, {}, {Entered.Line, Result, Entered.Token}, "r,er,0,");
  return Builder.CreateIsNotNull(Builder.CreateExtractValue(Call, Token));
}

} // namespace sensorium

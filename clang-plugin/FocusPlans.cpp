#include "clang-plugin/FocusPlans.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"

using namespace clang;

namespace sensorium {
namespace {

// In a long chain such as `out << a << b << c`, each call has all before it as an argument.
constexpr size_t MostListed = 32;

// The `detail` of docs/trace-format.md.
class DetailWriter {
public:
  DetailWriter(const Statement &Found, Names &Naming, raw_ostream &Out)
      : Found(Found), Naming(Naming), Json(Out) {}

  void write() {
    Json.object([&] {
      if (!Found.SkipReason.empty())
        Json.attribute("reason", Found.SkipReason);
      if (!Found.Writes.empty())
        Json.attributeArray("writes", [&] {
          for (const auto &[Place, Value] : Found.Writes)
            writeAssignment(Place, Value);
        });
      if (!Found.Reads.empty())
        writeReads("reads", {.EndRead = Found.Reads.size()}, SIZE_MAX);
      if (Found.IsIndirect)
        Json.attribute("indirect", true);
      if (!Found.IsIndirect && Found.AssignsShared)
        Json.attribute("shared", true);
      if (!Found.Loans.empty())
        Json.attribute("lends", llvm::json::Array(Found.Loans));
      if (Found.MayChange)
        Json.attribute("may_change", llvm::json::Array(*Found.MayChange));
      if (!Found.Text.empty())
        Json.attribute("text", llvm::json::fixUTF8(Found.Text));
      if (!Found.Calls.empty())
        Json.attributeArray("calls", [&] {
          for (const Statement::Call &Call : Found.Calls)
            writeCall(Call);
        });
    });
  }

private:
  void writeReads(StringRef Key, Span Range, size_t Most) {
    llvm::SetVector<StringRef> Places;
    for (size_t Index = Range.FirstRead; Index < Range.EndRead && Places.size() < Most; ++Index)
      Places.insert(Found.Reads[Index]);
    Json.attribute(Key, llvm::json::Array(Places));
  }

  void writeAssignment(StringRef Place, Span Value) {
    Json.object([&] {
      Json.attribute("place", Place);
      if (Value.FirstRead != Value.EndRead)
        writeReads("reads", Value, SIZE_MAX);
      if (Value.FirstCall != Value.EndCall)
        Json.attribute("calls", llvm::json::Array(llvm::seq(Value.FirstCall, Value.EndCall)));
    });
  }

  void writeCall(const Statement::Call &Call) {
    Json.object([&] {
      if (Call.Callee)
        Json.attribute("callee", llvm::json::fixUTF8(Naming.qualified(Call.Callee)));
      Json.attribute("line", Call.Line);
      Json.attributeObject("args", [&] {
        llvm::StringSet<> Seen; // The elements of a pack share its name.
        for (const auto &[Name, Value] : Call.Arguments)
          if (Seen.insert(Name).second)
            writeReads(Name, Value, MostListed);
      });
    });
  }

  const Statement &Found;
  Names &Naming;
  llvm::json::OStream Json;
};

abi::Cell planCell(const Cell &Found, TypeTable &Table) {
  if (Found.Type.isNull())
    return {};
  const abi::Slot Slot = {Table.text(Found.Name), Table.plan(Found.Type),
                          Found.IsInWord ? abi::kInWord : 0U};
  return {Slot,
          Found.Outer,
          Found.Offset,
          Table.text(Found.BitField),
          Table.text(Found.UnsetFields),
          Found.Kind,
          Found.Flags,
          Found.IndexCount,
          0};
}

abi::Statement planStatement(const Statement &Found, TypeTable &Table) {
  std::string Detail;
  llvm::raw_string_ostream Out(Detail);
  DetailWriter(Found, Table.Naming, Out).write();
  return {Found.Line,
          Found.ScopeBefore,
          Found.Scope,
          Table.array(ArrayRef(Found.Uses)),
          static_cast<uint32_t>(Found.Uses.size()),
          Table.text(Detail),
          Found.Kind,
          static_cast<uint8_t>((Found.MayChangeOthers ? abi::kMayChangeOthers : 0) |
                               (Found.MakesCalls ? abi::kMakesCalls : 0) |
                               (Found.HasOutcome ? abi::kHasOutcome : 0)),
          0};
}

} // namespace

abi::TableRef planFocus(const FocusedBody &Body, ArrayRef<abi::Slot> Arguments, TypeTable &Table) {
  std::vector<abi::Cell> Cells;
  for (const Cell &Found : Body.Cells) {
    abi::Cell &Plan = Cells.emplace_back(planCell(Found, Table));
    const auto *Argument = llvm::find_if(Arguments, [&](const abi::Slot &Slot) {
      return Slot.name == Plan.slot.name && Slot.type == Plan.slot.type;
    });
    if (Found.IsParameter && Argument != Arguments.end())
      Plan.parameter = Argument - Arguments.begin() + 1;
  }
  std::vector<abi::Statement> Statements;
  for (const Statement &Found : Body.Statements)
    Statements.push_back(planStatement(Found, Table));
  const abi::FocusPlan Plan = {Table.array(ArrayRef(Cells)), static_cast<uint32_t>(Cells.size()),
                               Table.array(ArrayRef(Statements)),
                               static_cast<uint32_t>(Statements.size()), Body.LastOutside};
  return Table.array(ArrayRef(Plan));
}

} // namespace sensorium

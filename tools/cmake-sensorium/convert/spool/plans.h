// The capture plans of one spool, checked and linked.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "query/trace/redact/redaction.h"
#include "rt/abi/plan.h"
#include "rt/abi/statements.h"

namespace sensorium::convert {

struct TypePlan;

// A field, an argument, a result, an alternative or an enumerator.
struct NamedPlan {
  std::string name;
  const TypePlan* type = nullptr;
  trace::NameJudgement judgement = trace::NameJudgement::kKeep;
  uint32_t slot_flags = 0;
  abi::Member member{};
  std::string overwritten = {};  // Of an argument: abi::Slot::overwritten.
};

// What all the translation units together say of a class's constructors and destructor.
struct Constructors {
  bool some_probed = false;
  bool some_unprobed = false;
  bool is_destructor_probed = false;
};

// By a module's id and a place in its table.
using DerivedTypes = absl::flat_hash_map<std::pair<uint32_t, abi::TableRef>, const TypePlan*>;

struct TypePlan {
  // Whether it has a destructor that is recorded.
  bool IsSeenDestroyed() const {
    return (layout.flags & abi::kHasDestructor) != 0 ||
           (constructors != nullptr && constructors->is_destructor_probed);
  }

  abi::Type layout{};
  std::string name;
  std::string unit;
  uint32_t family = 0;  // The same number in every translation unit; 0 if it has none.
  const Constructors* constructors = nullptr;  // If it has a family.
  const TypePlan* element = nullptr;
  const TypePlan* mapped = nullptr;
  std::vector<NamedPlan> members;
  const DerivedTypes* derived = nullptr;  // Those of every module.
};

// One function, whichever translation units hold it.
struct Code {
  int64_t id = 0;
  std::string file;
  std::string qualname;
  uint32_t line = 0;
  std::string fields_used = {};
  std::string signature = {};
  bool is_overloaded = false;
  bool is_test = false;
  uint32_t text_hash = 0;
  std::string branches = {};
};

struct CellPlan {
  NamedPlan value;
  abi::Cell layout{};
  std::string bit_field;
  std::string unset_fields;
  bool has_namesake = false;  // Another variable of its function has its name.
};

struct StatementPlan {
  abi::Statement layout{};
  std::vector<abi::Use> uses;
  std::string_view detail;
};

// Every cell that these name exists, and a cell's `outer` comes before it.
struct FocusPlan {
  std::vector<CellPlan> cells;
  std::vector<StatementPlan> statements;
};

struct FunctionPlan {
  const Code* code = nullptr;
  abi::Role role = abi::Role::kFunction;
  NamedPlan result;
  std::vector<NamedPlan> parameters;
  bool has_outs = false;
  FocusPlan focus;  // Empty unless it is focused.
};

class Plans {
 public:
  explicit Plans(const trace::Redactor& redactor) : redactor_(redactor) {}

  // The bodies of kModule and kFunction records. Add every module first.
  void AddModule(std::string_view record);
  void AddFunction(std::string_view record, bool is_focused);

  // Null if the spool does not describe it.
  const FunctionPlan* function(uint64_t id) const;
  std::vector<const Code*> codes() const { return codes_by_id_; }
  // By file. Empty if it could not be read, or was compiled in two versions.
  const std::map<std::string, std::string>& source_digests() const { return source_digests_; }

 private:
  struct Module {
    std::string table;
    absl::node_hash_map<abi::TableRef, TypePlan> types;
    std::vector<abi::TableRef> unlinked;
  };

  const TypePlan* TypeAt(Module& module, abi::TableRef ref);
  void LinkTypes(Module& module);
  FocusPlan FocusAt(Module& module, abi::TableRef ref);
  trace::NameJudgement Judge(const std::string& name);
  trace::NameJudgement JudgePlace(std::string_view place, bool is_byte);
  NamedPlan Named(Module& module, abi::TableRef name, abi::TableRef type);

  const trace::Redactor& redactor_;
  absl::node_hash_map<uint64_t, Module> modules_;
  absl::node_hash_map<uint64_t, FunctionPlan> functions_;
  std::map<std::tuple<std::string, std::string, uint32_t, std::string>, Code> codes_;
  std::map<std::string, std::string> source_digests_;
  DerivedTypes derived_;
  std::vector<const Code*> codes_by_id_;
  absl::flat_hash_map<std::string, uint32_t> families_;
  absl::node_hash_map<std::string, Constructors> constructors_;  // By class.
  absl::flat_hash_map<std::string, trace::NameJudgement> judgements_;
};

}  // namespace sensorium::convert

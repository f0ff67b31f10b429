#include "tools/cmake-sensorium/convert/spool/plans.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "query/base/utf8.h"
#include "tools/cmake-sensorium/convert/spool/spool_file.h"

namespace sensorium::convert {
namespace {

using trace::NameJudgement;

ByteReader At(std::string_view table, abi::TableRef ref) {
  return ByteReader(table.substr(std::min<size_t>(ref, table.size())));
}

std::string TextAt(std::string_view table, abi::TableRef ref) {
  return AsUtf8(At(table, ref).TakeText());
}

}  // namespace

void Plans::AddModule(std::string_view record) {
  ByteReader reader(record);
  const auto id = reader.Take<uint64_t>();
  if (modules_.contains(id)) return;
  Module& module = modules_[id];
  module.table = reader.rest();
  const auto head = reader.Take<abi::TableHead>();
  ByteReader classes = At(module.table, head.classes);
  for (uint32_t index = 0; index < head.class_count && classes.ok(); ++index) {
    const abi::TableRef type = classes.Take<abi::Class>().type;
    if (type != 0) derived_[{id, type}] = TypeAt(module, type);
  }
  LinkTypes(module);
  const std::string made_unseen = TextAt(module.table, head.made_unseen);
  for (const absl::string_view name : absl::StrSplit(made_unseen, '\n', absl::SkipEmpty())) {
    constructors_[name].some_unprobed = true;
  }
}

void Plans::AddFunction(std::string_view record, bool is_focused) {
  ByteReader reader(record);
  const auto ids = reader.Take<abi::FunctionRecord>();
  const auto head = reader.Take<abi::Function>();
  const auto found = modules_.find(ids.module);
  if (found == modules_.end() || functions_.contains(ids.id)) return;
  Module& module = found->second;

  FunctionPlan plan;
  plan.role = head.role;
  plan.result = Named(module, 0, head.result.type);
  plan.result.slot_flags = head.result.flags;
  for (uint32_t index = 0; index < head.parameter_count && reader.ok(); ++index) {
    const auto slot = reader.Take<abi::Slot>();
    plan.parameters.push_back(Named(module, slot.name, slot.type));
    plan.parameters.back().slot_flags = slot.flags;
    plan.parameters.back().overwritten = TextAt(module.table, slot.overwritten);
    plan.has_outs |= (slot.flags & abi::kIsOut) != 0;
  }
  Code code{std::ssize(codes_) + 1,
            TextAt(module.table, head.file),
            AsUtf8(reader.TakeText()),
            head.line,
            TextAt(module.table, head.fields_used),
            TextAt(module.table, head.signature),
            head.is_overloaded,
            ids.role.is_test,
            head.text_hash,
            TextAt(module.table, head.branches)};
  if (is_focused && head.focus != 0) plan.focus = FocusAt(module, head.focus);
  for (CellPlan& cell : plan.focus.cells) {
    if (const size_t index = cell.layout.parameter; index != 0 && index <= plan.parameters.size())
      cell.value.slot_flags = plan.parameters[index - 1].slot_flags;
  }
  LinkTypes(module);
  if (!reader.ok()) return;
  const TypePlan* self = plan.parameters.empty() ? nullptr : plan.parameters.front().type;
  if (self != nullptr && self->element != nullptr) {
    if (plan.role == abi::Role::kConstructor) constructors_[self->element->name].some_probed = true;
    if (plan.role == abi::Role::kDestructor)
      constructors_[self->element->name].is_destructor_probed = true;
  }
  plan.result.judgement = redactor_.JudgeResult(code.qualname);
  const auto [entry, is_new] =
      codes_.try_emplace({code.file, code.qualname, code.line, code.signature}, code);
  entry->second.is_overloaded |= code.is_overloaded;
  const std::string digest = TextAt(module.table, head.file_digest);
  if (std::string& known = source_digests_.try_emplace(code.file, digest).first->second;
      known != digest) {
    known.clear();
  }
  if (is_new) codes_by_id_.push_back(&entry->second);
  plan.code = &entry->second;
  functions_.emplace(ids.id, std::move(plan));
}

const FunctionPlan* Plans::function(uint64_t id) const {
  const auto found = functions_.find(id);
  return found == functions_.end() ? nullptr : &found->second;
}

NamedPlan Plans::Named(Module& module, abi::TableRef name, abi::TableRef type) {
  NamedPlan plan{.name = TextAt(module.table, name), .type = TypeAt(module, type)};
  plan.judgement = Judge(plan.name);
  return plan;
}

NameJudgement Plans::Judge(const std::string& name) {
  const auto [entry, is_new] = judgements_.try_emplace(name);
  if (is_new) entry->second = redactor_.JudgeName(name);
  return entry->second;
}

// By its last name, unless it lies in something that is withheld whole, or is one byte of a text.
NameJudgement Plans::JudgePlace(std::string_view place, bool is_byte) {
  NameJudgement judgement = NameJudgement::kKeep;
  const std::vector<std::string> names =
      absl::StrSplit(std::string(place), absl::ByAnyChar("\1 ()*+-.:>[]"), absl::SkipEmpty());
  for (const std::string& name : names) {
    if (judgement != NameJudgement::kWithholdAll && !absl::ascii_isdigit(name[0]))
      judgement = Judge(name);
  }
  const bool is_in_text = is_byte && (place.starts_with('*') || place.ends_with(']'));
  return is_in_text && judgement >= NameJudgement::kWithholdText ? NameJudgement::kWithholdAll
                                                                 : judgement;
}

FocusPlan Plans::FocusAt(Module& module, abi::TableRef ref) {
  const auto head = At(module.table, ref).Take<abi::FocusPlan>();
  FocusPlan focus;
  absl::flat_hash_map<std::string, int> variables_named;
  ByteReader cells = At(module.table, head.cells);
  for (abi::CellId id = 0; id < head.cell_count; ++id) {
    const auto layout = cells.Take<abi::Cell>();
    if (!cells.ok() || layout.outer >= std::max(id, 1U) ||
        id + layout.index_count >= head.cell_count)
      return {};
    CellPlan& cell = focus.cells.emplace_back(CellPlan{
        Named(module, layout.slot.name, layout.slot.type), layout,
        TextAt(module.table, layout.bit_field), TextAt(module.table, layout.unset_fields)});
    cell.value.judgement =
        JudgePlace(cell.value.name, At(module.table, layout.slot.type).Take<abi::Type>().size == 1);
    if (layout.kind < abi::CellKind::kPlace) ++variables_named[cell.value.name];
  }
  for (CellPlan& cell : focus.cells) cell.has_namesake = variables_named[cell.value.name] > 1;

  ByteReader statements = At(module.table, head.statements);
  for (uint32_t index = 0; index < head.statement_count; ++index) {
    const auto layout = statements.Take<abi::Statement>();
    if (!statements.ok() || layout.scope >= head.cell_count) return {};
    StatementPlan& statement = focus.statements.emplace_back(
        StatementPlan{layout, {}, At(module.table, layout.detail).TakeText()});
    for (ByteReader uses = At(module.table, layout.uses);
         statement.uses.size() < layout.use_count;) {
      statement.uses.push_back(uses.Take<abi::Use>());
      if (!uses.ok() || statement.uses.back().cell >= head.cell_count) return {};
    }
  }
  return focus;
}

const TypePlan* Plans::TypeAt(Module& module, abi::TableRef ref) {
  if (ref == 0) return nullptr;
  const auto [entry, is_new] = module.types.try_emplace(ref);
  if (is_new) module.unlinked.push_back(ref);
  return &entry->second;
}

void Plans::LinkTypes(Module& module) {
  while (!module.unlinked.empty()) {
    const abi::TableRef ref = module.unlinked.back();
    module.unlinked.pop_back();
    TypePlan& type = module.types[ref];
    const abi::Type& layout = type.layout = At(module.table, ref).Take<abi::Type>();
    type.name = TextAt(module.table, layout.name);
    type.unit = TextAt(module.table, layout.unit);
    if (layout.family != 0) {
      type.family = families_.try_emplace(TextAt(module.table, layout.family), families_.size() + 1)
                        .first->second;
      type.constructors = &constructors_[type.name];
    }
    type.derived = &derived_;
    type.element = TypeAt(module, layout.element);
    type.mapped = TypeAt(module, layout.mapped);
    ByteReader members = At(module.table, layout.members);
    for (uint32_t index = 0; index < layout.member_count; ++index) {
      const auto member = members.Take<abi::Member>();
      if (!members.ok()) break;
      type.members.push_back(Named(module, member.name, member.type));
      type.members.back().member = member;
    }
  }
}

}  // namespace sensorium::convert

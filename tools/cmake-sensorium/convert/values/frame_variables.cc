#include "tools/cmake-sensorium/convert/values/frame_variables.h"

#include <algorithm>

#include "tools/cmake-sensorium/convert/values/outputs.h"

namespace sensorium::convert {

FrameVariables::FrameVariables(const FocusPlan& plan, std::string_view arguments) : plan_(plan) {
  ByteReader reader(arguments);
  uint32_t taken = 0;
  // Parameters are the first cells, in their own order.
  for (abi::CellId id = 1;
       id < plan.cells.size() && id <= abi::kMaxParameters && !reader.rest().empty(); ++id) {
    std::string_view capture;
    for (; taken < plan.cells[id].layout.parameter; ++taken) capture = TakeCapture(reader);
    if (!capture.empty()) variables_.push_back({id, std::string(capture)});
    if (IsOutputBuffer(capture)) outputs_at_entry_[id] = capture;
  }
}

std::optional<std::string> FrameVariables::Written(abi::CellId id, std::string_view capture) {
  if (const std::string_view bytes = BytesBeforeWriting(capture); !bytes.empty()) {
    bytes_before_writing_[id] = bytes;
    return std::nullopt;
  }
  if (const auto before = bytes_before_writing_.find(id); before != bytes_before_writing_.end()) {
    return WrittenBytes(before->second, capture);
  }
  if (!IsOutputBuffer(capture)) return std::nullopt;
  const std::string& entry = outputs_at_entry_.try_emplace(id, capture).first->second;
  return WrittenPart(plan_.cells[id].value, entry, capture, false);
}

void FrameVariables::EnterScope(abi::CellId scope) {
  unbound_.clear();
  shadows_.clear();
  if (std::exchange(scope_, scope) == scope) return;
  for (size_t index = variables_.size(); index-- > 0;) {
    const abi::CellId id = variables_[index].id;
    while (scope > id) scope = plan_.cells[scope].layout.outer;
    if (scope == id || plan_.cells[id].layout.kind == abi::CellKind::kOutside) continue;
    if (!variables_[index].is_untold) unbound_.insert(unbound_.begin(), NameOf(id));
    variables_.erase(variables_.begin() + static_cast<ptrdiff_t>(index));
  }
}

FrameVariables::Variable* FrameVariables::Find(abi::CellId id) {
  const auto found = std::ranges::lower_bound(variables_, id, {}, &Variable::id);
  return found != variables_.end() && found->id == id ? &*found : nullptr;
}

FrameVariables::Variable& FrameVariables::Bind(abi::CellId id) {
  if (plan_.cells[id].has_namesake && !IsHidden(id)) {
    const auto is_namesake = [&](const Variable& other) { return NameOf(other.id) == NameOf(id); };
    if (const auto replaced = std::ranges::find(unbound_, NameOf(id)); replaced != unbound_.end()) {
      unbound_.erase(replaced);
    } else if (std::ranges::any_of(variables_, is_namesake)) {
      shadows_.emplace_back(NameOf(id));
    }
  }
  return *variables_.insert(std::ranges::lower_bound(variables_, id, {}, &Variable::id), {id});
}

bool FrameVariables::IsHidden(abi::CellId id) const {
  if (!plan_.cells[id].has_namesake) return false;
  for (abi::CellId inner = scope_; inner != 0 && inner != id;
       inner = plan_.cells[inner].layout.outer) {
    if (NameOf(inner) == NameOf(id)) return true;
  }
  return false;
}

}  // namespace sensorium::convert

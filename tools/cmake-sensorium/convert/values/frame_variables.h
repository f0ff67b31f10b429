// What the rows of one focused frame have told so far: which variables are in scope, and how each
// was last read.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cmake-sensorium/convert/spool/plans.h"

namespace sensorium::convert {

class FrameVariables {
 public:
  struct Variable {
    abi::CellId id = 0;
    std::string capture = {};
    bool is_untold = false;   // It was last read while another hid it.
    bool is_unbuilt = false;  // It is `this`, as the body of its constructor found it.
  };

  // `arguments` are the frame's captures at entry, or empty.
  FrameVariables(const FocusPlan& plan, std::string_view arguments);

  void Forget() { variables_.clear(); }

  // Starts a row, whose innermost variable is `scope`.
  void EnterScope(abi::CellId scope);
  Variable* Find(abi::CellId id);
  Variable& Bind(abi::CellId id);
  bool IsHidden(abi::CellId id) const;

  // The capture of what has been written so far, if the variable is an output buffer or an array of
  // bytes that had no initialiser.
  std::optional<std::string> Written(abi::CellId id, std::string_view capture);

  std::vector<Variable>& variables() { return variables_; }
  // Both are of the present row.
  const std::vector<std::string_view>& unbound() const { return unbound_; }
  const std::vector<std::string_view>& shadows() const { return shadows_; }

 private:
  const std::string& NameOf(abi::CellId id) const { return plan_.cells[id].value.name; }

  const FocusPlan& plan_;
  abi::CellId scope_ = 0;
  std::vector<Variable> variables_;  // By id.
  std::map<abi::CellId, std::string> outputs_at_entry_;
  std::map<abi::CellId, std::string> bytes_before_writing_;
  std::vector<std::string_view> unbound_;
  std::vector<std::string_view> shadows_;
};

}  // namespace sensorium::convert

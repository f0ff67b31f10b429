// What one frame's variables hold, folded from its CALL and its LINE rows.

#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "query/model/state/place.h"
#include "query/model/state/statements.h"
#include "query/trace/payload.h"

namespace sensorium::query {

// What the states of one question have in common.
struct FoldRules {
  bool has_places = false;
  // The names asked about. Nothing else is kept, so a state stays small.
  std::vector<std::string> names;
  bool wants_all = false;
};

// A lambda's arguments as its body sees them: each capture by its name, in place of the closure.
// Returns whether there was a closure.
bool UnpackClosure(std::vector<trace::Value>& arguments);

// Whether `name`, as a user types it, means the variable `bound`: its namespaces may be left out.
bool IsNameOf(std::string_view name, std::string_view bound);

class FrameState {
 public:
  // `rules` must outlive the state.
  FrameState(const FoldRules& rules, std::vector<trace::Value> arguments);

  void ApplyLine(trace::Payload line, SideEffects side_effects);
  // For a `return` whose calls were not followed by a reading. `out` is the RETURN's.
  void ApplyUnreadReturn(const std::vector<std::string>& may_change, std::vector<trace::Value> out);
  // For a frame with no LINE rows, which say all this and more.
  void ApplyOutParameters(std::vector<trace::Value> places);

  // A RETURN does not say which names have left scope, so one that is hidden could mean either.
  void ForgetShadowed();

  // A name that is not a variable may be a member of `this`.
  Reached Find(std::string_view name, Steps steps) const;
  const std::vector<trace::Value>& variables() const { return bindings_; }

 private:
  bool IsWanted(std::string_view name) const;
  const trace::Value* Innermost(std::string_view name) const;
  Reached FindIn(const trace::Value& binding, Steps steps) const;
  void Bind(trace::Value value);
  void Unbind(const std::string& name);
  void Write(trace::Value value, bool is_assigned);
  void Forget(const std::string& name);
  void ForgetUnread(const trace::Payload& line, SideEffects side_effects);
  void ForgetBeyond(const std::string& key);

  const FoldRules* rules_;
  bool had_closure_ = false;
  // A variable with no initialiser is not read after a write through a pointer, which may hit it.
  bool met_pointer_write_ = false;
  std::set<std::string> partly_set_;
  std::vector<trace::Value> bindings_;                   // Of one name, the innermost is last.
  std::map<std::string, trace::Value> beyond_captures_;  // Such as `v[20]`.
};

}  // namespace sensorium::query

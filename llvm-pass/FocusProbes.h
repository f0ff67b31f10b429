// Replaces the markers that the plugin put into a focused function. Each activation gets an
// abi::FocusState among its locals: markers note in it where things are, and a call to the runtime
// at the end of each statement reads them.
#pragma once

#include "llvm-pass/Runtime.h"

namespace sensorium {

class FocusProbes {
public:
  // Starts the state where the builder stands, just after the function was entered.
  FocusProbes(const TaggedModule &Tags, const TaggedFunction &Tagged, llvm::IRBuilder<> &Builder,
              Activation Entered);

  // Adds what the marker stands for, where the builder stands.
  void addFor(const llvm::CallBase &Marker, llvm::function_ref<Activation()> Running);

private:
  void storeInState(size_t Offset, llvm::Value *Stored);

  llvm::IRBuilder<> &Builder;
  llvm::Value *State;
  llvm::DenseMap<uint32_t, tags::MarkerMeaning> Meanings;
};

bool isMarker(const llvm::CallBase &Call);

// Also those in an instance that is not focused, and shares nodes with one that is.
void removeMarkers(llvm::Module &M);

} // namespace sensorium

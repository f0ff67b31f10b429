// Gives a function its table of points (rt/abi/points.h), and a probe at each.
#pragma once

#include "llvm-pass/Points.h"

namespace sensorium {

// Returns the `ret` that a kTestEntry point adds, which needs the probe of any other, or null.
llvm::ReturnInst *addPointProbes(llvm::GlobalVariable *Site, llvm::ArrayRef<FoundPoint> Points);

} // namespace sensorium

// A project with a library, a header and one bug, for the tests of each way to build it.
#pragma once

#include "test/unit/driver/workspace.h"

namespace sensorium::driver {

class ShopTest : public WorkspaceTest {
 protected:
  // Writes shop.h, price.cc, total.cc and main.cc, whose program exits with 3.
  ShopTest();

  // The library `shop`, and the target and test `app`, between `before` and `after`.
  void WriteShop(const std::string& before = "", const std::string& after = "") const;

  // What `sensorium` prints for these arguments, which it must answer with 0.
  std::string Ask(const std::string& arguments) const;

  // Records the failing test, and expects its calls in the trace.
  void ExpectRecorded(Arguments options = {}) const;
  void ExpectCallsInLastTrace() const;
  // Reruns it with a focus on a function in the header and on one in the library.
  void ExpectRefocused() const;
};

}  // namespace sensorium::driver

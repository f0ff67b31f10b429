// The kinds of user and machine that the protection must hold for.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <ostream>

#include "query/protection/protection.h"

namespace sensorium::test {

enum class Machine : uint8_t {
  kAsItIs,
  kNoOverlays,
  kNoBubblewrap,
  kNoNamespaces,
  kNoNamespacesOrLandlock,
  kNoSeccomp,
};

struct Setting {
  const char* name;
  Machine machine;
  bool as_another_user;
};
inline void PrintTo(const Setting& setting, std::ostream* out) { *out << setting.name; }

// A directory of the test's own, with copies of the programs that any user can run.
class SettingTest : public testing::TestWithParam<Setting> {
 protected:
  void SetUp() override;
  void TearDown() override;

  // Runs `body` in a child that has entered the setting, which cannot be left.
  void InSetting(const std::function<void()>& body);
  absl::StatusOr<Protection> Choose() const;

  fs::path root_;
  fs::path subject_;
  fs::path shared_;
  fs::path temporary_;  // The child's TMPDIR.
};

}  // namespace sensorium::test

#include "test/unit/driver/shop_project.h"

namespace sensorium::driver {
namespace {

class InstallTest : public ShopTest {
 protected:
  InstallTest() {
    environment_["OUR_BUILD"] = driver_.parent_path().parent_path();
    WriteShop();
    Configure();
  }

  void UsePrefix(const fs::path& prefix) { driver_ = prefix / "bin/cmake-sensorium"; }
};

TEST_F(InstallTest, APrefixCanBeMovedEvenAfterItWasUsed) {
  const fs::path first = root_ / "first";
  ASSERT_EQ(Shell(R"(cmake --install "$OUR_BUILD" --prefix "$HOME/first")").status, 0);
  UsePrefix(first);
  ExpectRecorded();

  const fs::path second = root_ / "moved, to $here";
  fs::rename(first, second);
  fs::create_directories(root_ / "links/bin");
  for (const char* program : {"bin/sensorium", "bin/cmake-sensorium"}) {
    fs::create_symlink(second / program, root_ / "links" / program);
  }
  UsePrefix(root_ / "links");
  ExpectRecorded();
  ExpectRefocused();
  EXPECT_THAT(Shell("ldd ../build.sensorium/app").out, HasSubstr(second.string()));
}

TEST_F(InstallTest, ThePackageLiesUnderUsrAndNamesWhatItNeeds) {
  const Outcome packed =
      Shell(R"(cd && cpack -G DEB --config "$OUR_BUILD/CPackConfig.cmake" -B .)");
  ASSERT_EQ(packed.status, 0) << packed.out << packed.err;
  EXPECT_THAT(
      Shell("dpkg-deb --field ~/*.deb Depends").out,
      AllOf(HasSubstr("clang-"), HasSubstr("cmake"), HasSubstr("libsqlite3"), HasSubstr("libre2")));
  ASSERT_EQ(Shell("dpkg-deb --extract ~/*.deb ~/unpacked").status, 0);
  EXPECT_THAT(ListDirectory(root_ / "unpacked"), ElementsAre(root_ / "unpacked/usr"));
  UsePrefix(root_ / "unpacked/usr");
  ExpectRecorded();
}

}  // namespace
}  // namespace sensorium::driver

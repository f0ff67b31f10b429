#include "test/unit/driver/workspace.h"
#include "tools/cmake-sensorium/shadow/unit_index.h"

namespace sensorium::driver {
namespace {

class FocusTest : public WorkspaceTest {
 protected:
  void MakeProject(const std::string& more, const Arguments& configure) {
    Write("shop.h", R"(
      namespace shop {
      inline int tax(int cents) { return cents / 10; }
      int price(int count);
      int total(int count);
      }
    )");
    Write("price.cc", "#include \"shop.h\"\nint shop::price(int count) { return 30 * count; }");
    Write("total.cc", "#include \"shop.h\"\nint shop::total(int n) { return tax(price(n)); }");
    Write("main.cc", "#include \"shop.h\"\nint main() { return shop::total(1) - 3; }");
    WriteProject("CXX", R"(
      add_library(shop STATIC price.cc total.cc)
      add_executable(app main.cc)
      target_link_libraries(app shop)
      add_test(NAME app COMMAND app)
    )" + more);
    Configure(configure);
  }

  fs::path Object(const std::string& unit) const {
    return shadow_ / "CMakeFiles" / (unit == "main" ? "app.dir" : "shop.dir") / (unit + ".cc.o");
  }

  // Runs the program, and names the units that were compiled for that.
  std::string Recompiled(const Arguments& options = {}) {
    RunApp(options);
    std::string units;
    for (const char* unit : {"main", "price", "total"}) {
      const fs::file_time_type now = fs::last_write_time(Object(unit));
      if (std::exchange(seen_[unit], now) != now) units.append(unit).push_back(' ');
    }
    return units;
  }

  std::vector<std::string> FocusOf(const std::string& unit) const {
    return ReadIndex(Object(unit))
        .value_or(
            UnitIndex{.source = {}, .focus = {"no index"}, .described_types = {}, .functions = {}})
        .focus;
  }

 private:
  std::map<std::string, fs::file_time_type> seen_;
};

TEST_F(FocusTest, RecompilesOnlyWhatANewSpecSelects) {
  MakeProject("", {"-G", "Unix Makefiles"});
  EXPECT_EQ(Recompiled(), "main price total ");
  EXPECT_EQ(Recompiled({"--focus", "price"}), "price ");
  EXPECT_EQ(Recompiled({"--focus", "tax"}), "total ");
  EXPECT_EQ(Recompiled(), "");
  EXPECT_EQ(Recompiled({"--focus", "price.cc:shop::price", "--window", "main"}), "");

  const Outcome miss = Driver({"test", "--focus", "prize", "--focus", "tax", "--window", "shop"});
  EXPECT_EQ(miss.status, 2);
  EXPECT_THAT(miss.out, Not(HasSubstr("Start")));
  EXPECT_THAT(miss.err, AllOf(HasSubstr("--focus prize selects no"), HasSubstr("are: shop::price"),
                              HasSubstr("--window shop selects no")));
  Write("main.cc", "int added() { return 0; }\nint main() { return added(); }");
  EXPECT_EQ(Recompiled({"--focus", "added"}), "main ");
  EXPECT_THAT(FocusOf("main"), ElementsAre("added", "price", "price.cc:shop::price", "tax"));
}

TEST_F(FocusTest, ACompilerCacheKeepsTheIndexAndTellsFocusesApart) {
  environment_["CCACHE_DIR"] = root_ / "ccache";
  MakeProject("target_compile_options(shop PRIVATE -flto)\ntarget_link_options(app PRIVATE -flto)",
              {"-G", "Ninja", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"});
  Recompiled();
  EXPECT_EQ(Recompiled({"--focus", "price"}), "price ");
  EXPECT_THAT(FocusOf("price"), ElementsAre("price"));
  EXPECT_EQ(Driver({"clean"}).status, 0);
  Run({"ccache", "--zero-stats"});
  Recompiled();
  EXPECT_THAT(Run({"ccache", "--print-stats"}).out, HasSubstr("\ncache_miss\t0"));
  EXPECT_THAT(FocusOf("price"), IsEmpty());
  EXPECT_EQ(Recompiled({"--focus", "total"}), "total ");
}

}  // namespace
}  // namespace sensorium::driver

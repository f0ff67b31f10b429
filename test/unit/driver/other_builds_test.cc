// `flags` and `exec`, for builds that are not CMake's.
#include "test/unit/driver/shop_project.h"

namespace sensorium::driver {
namespace {

class OtherBuildTest : public ShopTest {
 protected:
  OtherBuildTest() { build_ = source_; }

  void ExpectStatus(int status, const std::string& script) const {
    const Outcome outcome = Shell(script);
    ASSERT_EQ(outcome.status, status) << script << '\n' << outcome.out << outcome.err;
  }
};

TEST_F(OtherBuildTest, MakeBuildsWithTheFlagsAndARerunHasTheCompiledFocus) {
  Write("Makefile", "app: main.o price.o total.o\n\tg++ -o $@ $^ $(LDLIBS)\ncheck: app\n\t./app\n");
  ExpectStatus(0, R"sh(make CXX="$(cmake-sensorium flags --compiler)++" \
    CXXFLAGS="-Wall -Werror $(cmake-sensorium flags --compile --focus tax --focus price)" \
    LDLIBS="$(cmake-sensorium flags --link)")sh");
  ExpectStatus(2, "cmake-sensorium exec -- make check");
  ExpectCallsInLastTrace();
  EXPECT_THAT(Ask("doctor"), HasSubstr("FAILED"));
  ExpectRefocused();
}

TEST_F(OtherBuildTest, RefocusRefusesAFocusThatWasNeverCompiledIn) {
  ExpectStatus(0, R"sh($(cmake-sensorium flags --compiler)++ *.cc -o app \
    $(cmake-sensorium flags --compile --link))sh");
  const Outcome outcome =
      Shell("cmake-sensorium exec -- ./app; sensorium refocus last --focus tax");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("never compiled in"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("MATCH")));
}

TEST_F(OtherBuildTest, TheFlagsNeedNoQuotesWhateverTheirValues) {
  ExpectStatus(0, R"sh($(cmake-sensorium flags --compiler)++ *.cc -o app \
    $(cmake-sensorium flags --compile --link --exclude 't*.cc' --focus '*'))sh");
  ExpectStatus(3, "cmake-sensorium exec --focus '*' -- ./app");
  EXPECT_THAT(Ask("tree last"), Not(HasSubstr("shop::total")));
  EXPECT_THAT(Ask("grep last due --kind LINE"), HasSubstr("due=3"));
}

TEST_F(OtherBuildTest, MesonBuildsWithTheFlagsAndItsChecksPass) {
  Write("meson.build", R"(
project('shop', 'cpp', default_options: ['werror=true', 'warning_level=3'])
compiler = meson.get_compiler('cpp')
assert(compiler.has_argument('-Wshadow') and compiler.has_link_argument('-Wl,-z,now'))
assert(compiler.has_function('strlen') and compiler.has_header('vector'))
assert(compiler.sizeof('int') == 4)
shop = shared_library('shop', 'price.cc', 'total.cc')
test('app', executable('app', 'main.cc', link_with: shop))
)");
  ExpectStatus(0, R"sh(CXX="$(cmake-sensorium flags --compiler)++" \
    CXXFLAGS="$(cmake-sensorium flags --compile --focus tax --focus price)" \
    LDFLAGS="$(cmake-sensorium flags --link)" meson setup probed)sh");
  ExpectStatus(1, "cmake-sensorium exec -- meson test -C probed");
  ExpectCallsInLastTrace();
  ExpectRefocused();
}

TEST_F(OtherBuildTest, EachMpiRankHasATraceThatNamesIt) {
  Write("ranks.c", R"(#include <mpi.h>
    #include <stdio.h>
    #include <stdlib.h>
    int share(int rank) { return 10 * rank; }
    int lookup(int* table, int rank) { return table[rank]; }
    int main(int argc, char** argv) {
      int rank, sum;
      MPI_Init(&argc, &argv);
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      int mine = share(rank);
      MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
      if (argc > 1 && rank == 2) lookup(NULL, rank);
      if (rank == 0) printf("%d\n", sum);
      return MPI_Finalize();
    })");
  ExpectStatus(0, R"sh(eval "$(cmake-sensorium flags --compiler) ranks.c -o ranks \
    $(cmake-sensorium flags --compile --link) $(pkg-config --cflags --libs mpich)")sh");
  const Outcome outcome = Driver({"exec", "--", "mpirun.mpich", "-n", "4", "./ranks"});
  EXPECT_EQ(outcome.out, "60\n");
  EXPECT_THAT(outcome.err, HasSubstr("4 traces: "));
  for (const std::string rank : {"0", "1", "2", "3"}) {
    EXPECT_THAT(Ask("tree $(sensorium runs | awk '/ rank " + rank + "$/ {print $1}')"),
                HasSubstr("share(rank=" + rank + ")"));
  }

  // The other ranks are killed because of it, so the one that crashed is the failure to explain.
  EXPECT_NE(Driver({"exec", "--", "mpirun.mpich", "-n", "4", "./ranks", "crash"}).status, 0);
  EXPECT_THAT(Ask("doctor"), AllOf(HasSubstr("FAILED ranks (rank 2): SIGSEGV"),
                                   HasSubstr("(table=nullptr, rank=2)")));
  EXPECT_THAT(Ask("tree last"), HasSubstr("share(rank=2)"));
}

}  // namespace
}  // namespace sensorium::driver

// Real spools, cut and corrupted at seeded places.
#include <cstring>
#include <fstream>
#include <functional>
#include <random>

#include "rt/abi/spool.h"
#include "test/runner/trace_invariants.h"
#include "test/unit/driver/workspace.h"
#include "tools/cmake-sensorium/convert/converter.h"

namespace sensorium::convert {
namespace {

namespace fs = std::filesystem;

constexpr char kProgram[] = R"(
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
struct Item { Item(int n) : names{{n, "name"}} {} ~Item() {} std::map<int, std::string> names; };
int use(Item& item, int n) { if (n % 9 == 0) throw std::range_error("nine"); item.names[n]; return n; }
void work() { for (int n = 0; n < 100; ++n) try { Item item(n); use(item, n); } catch (...) {} }
int main() { std::thread other(work); work(); other.join(); return 1; }
)";

class DamagedSpoolTest : public driver::WorkspaceTest {
 protected:
  void SetUp() override {
    Write("main.cc", kProgram);
    WriteProject("CXX", "add_executable(app main.cc)");
    Configure();
    ASSERT_EQ(Driver({"build"}).status, 0);
    ASSERT_EQ(Run({"env", "SENSORIUM_SPOOL=recorded", shadow_ / "app"}).status, 1);
    spool_ = sensorium::ReadFile(sensorium::ListDirectory(build_ / "recorded").at(0)).value_or("");
    ASSERT_FALSE(spool_.empty());
  }

  ConversionReport Convert(const std::string& bytes) const {
    fs::remove_all(store_ / "traces");
    fs::create_directories(root_ / "spools");
    std::ofstream(root_ / "spools/damaged.spool") << bytes;
    return Converter(root_ / "spools", store_).Finish(nullptr);
  }

  // Converts the spool with each row of one kind changed, but for those that a page's edge cuts.
  void ConvertChanging(abi::RowKind kind, const std::function<void(abi::Row&)>& change) const {
    std::string bytes = spool_;
    struct {
      abi::RecordHeader header;
      abi::Row row;
    } found;
    for (size_t at = 0; at + sizeof found <= bytes.size(); ++at) {
      std::memcpy(&found, &bytes[at], sizeof found);
      if (found.header.kind != abi::RecordKind::kRow || found.header.size < sizeof found.row ||
          found.header.size > abi::kPageSize || found.row.kind != kind || found.row.ticks == 0 ||
          found.row.depth == 0 || found.row.depth > 9 || found.row.calls > 9999) {
        continue;
      }
      change(found.row);
      std::memcpy(&bytes[at], &found, sizeof found);
    }
    ASSERT_EQ(Convert(bytes).traces.size(), 1U);
  }

  std::string spool_;
};

TEST_F(DamagedSpoolTest, ACutAnywhereKeepsWhatCameBeforeAndSaysSo) {
  const uint64_t whole = Convert(spool_).traces.at(0).events;
  std::mt19937 random(11);
  uint64_t events = 0;
  for (size_t size = sizeof(abi::Header); size < spool_.size(); size += random() % 9000) {
    const ConversionReport report = Convert(spool_.substr(0, size));
    ASSERT_EQ(report.traces.size(), 1U) << size;
    EXPECT_TRUE(report.traces[0].incomplete) << size;
    EXPECT_THAT(report.traces[0].warnings, testing::Contains(testing::HasSubstr("cut off")))
        << size;
    EXPECT_THAT(test::BrokenInvariants(sensorium::ListDirectory(store_ / "traces").at(0)),
                testing::IsEmpty())
        << size;
    EXPECT_GE(report.traces[0].events, events) << size;
    events = report.traces[0].events;
  }
  EXPECT_GT(events, whole / 2);
}

TEST_F(DamagedSpoolTest, ARowThatIsDroppedIsALossAndNoAnswerDeniesIt) {
  using testing::HasSubstr;
  const auto info = [&] { return Shell("sensorium info last").out; };
  const auto search = [&] { return Shell("sensorium grep last absent --kind RAISE").status; };
  ASSERT_EQ(Convert(spool_).traces.size(), 1U);
  EXPECT_THAT(info(), testing::Not(HasSubstr("loss: r")));
  EXPECT_EQ(search(), 1);

  ConvertChanging(abi::RowKind::kRaise, [](abi::Row& row) { std::memset(&row.kind, 200, 1); });
  EXPECT_THAT(info(), HasSubstr("loss: rows_unreadable"));
  EXPECT_EQ(search(), 3);

  ConvertChanging(abi::RowKind::kCall, [](abi::Row& row) { row.subject = 9999; });
  EXPECT_THAT(info(), HasSubstr("loss: rows_unreadable"));

  // In a frame that was never stored.
  ConvertChanging(abi::RowKind::kRaise, [](abi::Row& row) { ++row.depth; });
  EXPECT_THAT(info(), HasSubstr("loss: raises_not_stored"));
  EXPECT_EQ(search(), 3);
}

TEST_F(DamagedSpoolTest, CorruptBytesGiveATraceOrAnError) {
  std::mt19937 random(13);
  for (int round = 0; round < 300; ++round) {
    std::string bytes = spool_;
    // Half the rounds aim at the first pages, where the lists start.
    const size_t range = round % 2 == 0 ? bytes.size() : 6 * abi::kPageSize;
    for (int flip = 0; flip < 60; ++flip) bytes[random() % range] = static_cast<char>(random());
    const ConversionReport report = Convert(bytes);
    ASSERT_EQ(report.traces.size() + report.errors.size(), 1U) << round;
  }
}

}  // namespace
}  // namespace sensorium::convert

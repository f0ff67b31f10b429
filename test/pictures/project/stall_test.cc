#undef NDEBUG
#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <cassert>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

struct Ticket {
  int id;
  int cents;
};

struct Printer {
  virtual ~Printer() = default;
  virtual void Print(int cents) = 0;
};

struct MockPrinter : Printer {
  MOCK_METHOD(void, Print, (int cents), (override));
};

struct Stall {
  int Sum(const std::vector<Ticket>& tickets) {
    int sum = 0;
    for (const Ticket& ticket : tickets) {
      if (ticket.cents < 0) {
        continue;
      }
      sum += ticket.cents;
    }
    return sum;
  }

  int ChangeForTheCustomerAtTheCounter(int paid, int due) { return paid - due + greeting.empty(); }
  int Round(int cents) { return cents / 10 * 10; }
  void Close(Printer& printer) { printer.Print(41); }

  int Shelf(int number) {
    if (number > 3) throw std::out_of_range("no such shelf");
    return number;
  }

  std::string greeting = "Good morning, and welcome to the finest stall of the whole market";
  std::string farewell = "Thank you for your custom, and do come again tomorrow";
};

TEST(Stall, Passes) {
  Stall stall;
  EXPECT_EQ(stall.Sum({{1, 5}}), 5);
  for (int paid = 0; paid < 60'000; ++paid) stall.ChangeForTheCustomerAtTheCounter(paid, 250);
}

TEST(Stall, SumsUp) {
  Stall stall;
  EXPECT_EQ(stall.Sum({{7, 100}, {31337, -30}, {9, 20}}), 90);
  EXPECT_EQ(stall.Round(47), 50);
}

TEST(Stall, Prints) {
  MockPrinter printer;
  EXPECT_CALL(printer, Print(42)).Times(testing::AnyNumber());
  Stall().Close(printer);
}

TEST(Stall, FindsShelves) { Stall().Shelf(4); }

std::atomic<int> waiting;

void Queue() {
  ++waiting;
  while (true) pause();
}

void Serve(int crowd) { assert(crowd < 10 && "too many customers"); }

struct Crowd : testing::TestWithParam<int> {};

TEST_P(Crowd, IsServed) {
  for (int started = 2; started < GetParam(); ++started) std::thread(Queue).detach();
  while (waiting < GetParam() - 2) std::this_thread::yield();
  std::thread(Serve, GetParam()).join();
}

INSTANTIATE_TEST_SUITE_P(Of, Crowd, testing::Values(12, 82));

#include <gtest/gtest.h>

#include <coroutine>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

// The test writes it, with a byte order mark, CRLF and Latin-1. It has `int Tip(int cents)`.
#include "odd </script><b id=planted>.h"

const char kOutsideAnyFunction[] = "never-in-the-page";

int Price(int cents, int count) { return cents * count; }

int Total(const std::vector<int>& prices) {
  int total = 0;
  for (const int cents : prices) {
    total += Price(cents, 2);
  }
  return total + Tip(total);
}

std::string Label(const std::string& text) { return text + "!"; }

bool Login(const std::string& user, const std::string& password, int secret_pin) {
  return user.size() < password.size() && secret_pin > 0;
}

void Connect() {
  [[maybe_unused]] const char* api_token =  // Its value is on the next line.
      "named-like-a-secret";
  [[maybe_unused]] const char* url = "https://ann:shaped-like-a-secret@example.com/";
}

int Parse(int digit) {
  if (digit > 9) throw std::out_of_range("no digit");
  return digit;
}

struct Job {
  struct promise_type {
    Job get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

Job Brew() {
  Price(1, 1);
  co_await std::suspend_always();
  Price(2, 2);
}

int Descend(int depth) {
  return depth == 0 ? *static_cast<volatile int*>(nullptr) : Descend(depth - 1) + 1;
}

TEST(Kiosk, LogsIn) {
  const std::string typed = "passed-as-a-password";
  EXPECT_TRUE(Login("ann", typed, 480913));
  Connect();
}

TEST(Kiosk, Throws) { EXPECT_THROW(Parse(12), std::out_of_range); }

TEST(Kiosk, BrewsOnTwoThreads) {
  const Job job = Brew();
  std::thread([&job] { job.handle.resume(); }).join();
}

TEST(Kiosk, AddsUp) {
  const std::string label = Label("</script><img id=planted src=x><!--{{title}}");
  std::puts(label.c_str());
  EXPECT_EQ(Total({100, 250}), 700) << label;
}

TEST(Kiosk, DISABLED_RunsLong) {
  for (int count = 0; count < 120'000; ++count) Price(1, count);
  EXPECT_EQ(Price(7, 6), 41);
}

TEST(Kiosk, DISABLED_Crashes) { Descend(5000); }

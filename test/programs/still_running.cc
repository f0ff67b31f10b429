// `tail`, `anatomy` and `snapshot` on a program that waits for orders from a pipe, while another
// thread overwrites its stack and its ring as fast as it can.
#include <atomic>
#include <cstdio>
#include <fstream>
#include <string>
#include <thread>

std::atomic<bool> closing;

long triple(long n) { return 3 * n + 1; }

bool spin() {
  bool is_right = true;
  for (long n = 0; !closing; ++n) is_right &= triple(n) == 3 * n + 1;
  return is_right;
}

bool login(const std::string& password) { return !password.empty(); }

int serve(const std::string& order) { return static_cast<int>(order.size()); }

std::string await_order() {
  static std::fstream orders("orders");  // For writing too, so that it never ends.
  std::string order;
  orders >> order;  // @waits
  return order;
}

int main() {
  login("hunter2");
  std::thread worker([] { std::puts(spin() ? "right" : "wrong"); });
  for (std::string order; (order = await_order()) != "quit";) std::printf("%d\n", serve(order));
  closing = true;
  worker.join();
  return 3;
}

// variants: O0 O2
// $ cmake-sensorium snapshot
// exit 2
// + no recorded program is running
// $ cmake-sensorium build && mkfifo orders && echo 'timeout 100 sh -c "until $1; do sleep 0.05; done"' > await
// $ (cmake-sensorium run --stop-after 300 app; echo "status $?") > log 2>&1 &
// $ echo tea > orders && bash await 'sensorium anatomy | grep -Eq "thread main .*sleeping.*calls: 5$"'
// $ bash await 'sensorium anatomy | grep -Eq "main/#1 .*calls: [0-9]{7}"' && sensorium anatomy
// + ^invocation \S+  live$
// + state: running after [\d.]+s  cpu: [\d.]+s  peak memory: [\d.]+ MB
// + in await_order\(\) at still_running.cc:@waits \(last recorded line\)$
// + thread main/#1 .* started by: main in main$
// $ sensorium tail -n 16
// + ^run \S+  live  pid \d+  app$
// + ^RETURN  serve -> 3  \[\+[\d.]+s\]  \[on thread main\]$
// + ^RETURN  triple -> \d{7,}  \[untimed\]
// + login\(password=<redacted
// - hunter2
// + ^still running after
// $ sensorium tail --since e3
// exit 2
// + have no ids yet
// $ sensorium runs
// exit 1

// No row of a snapshot is torn: each result belongs to its argument.
// $ for turn in 1 2 3; do sensorium watch $(cmake-sensorium snapshot) --at triple --expr 'result != 3 * n + 1'; done
// exit 3
// 3x verdict: not satisfied
// $ cmake-sensorium snapshot $(sensorium anatomy | awk '/^run/ {print $4}') && sensorium doctor
// exit 3
// + ^INCOMPLETE: a snapshot
// + ^SNAPSHOT app: still running at still_running.cc:@waits \(last recorded line\)$
// + serve\(order="tea"\) -> 3
// + (?s)thread main/#1 at the same moment.*spin\(\)
// $ sensorium runs --failed
// exit 1
// $ cmake-sensorium snapshot $$
// exit 2
// + is not recorded

// A reader that goes away ends the command, and one that stays sees each event once.
// $ sensorium tail --follow | head -1
// + live
// $ (sensorium tail --follow -n 0; echo "status $?") > followed 2>&1 &
// $ bash await 'grep -q live followed' && echo coffee > orders && bash await 'grep -q "serve -> 6" followed'
// $ echo quit > orders && bash await 'grep -q status followed && grep -q status log' && grep -v triple followed
// 1x ^CALL    serve\(order="coffee"\)
// - tea
// + ^\[gap: \d+ call\(s\) counted, not shown\]  \[on thread main/#1\]$
// + ^RETURN  main -> 3 .*\nended: exit 3 \(waited\)\nstatus 0$
// $ cat log
// + (?s)^3\n6\nright\n.*status 3$

// Afterwards the same questions go to the trace.
// $ sensorium anatomy $(awk '/failed:/ {print $3}' log)
// + state: exit 3 \(waited\) after [\d.]+s  cpu: [\d.]+s  peak memory: [\d.]+ MB
// + thread main/#1  tid \d+  state: ended  cpu: [\d.]+s
// $ sensorium tail -n 1
// + ^e\d+ RETURN  main -> 3

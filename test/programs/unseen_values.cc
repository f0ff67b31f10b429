// A search is undecided where the value could lie in a part that was not recorded, and only there.
#include <string>
#include <vector>

struct Inner {
  int depth;
};
struct Outer {
  Inner* inner;
};
int limit = 4242;

bool scan(const std::string& text) { return text.find("needle") != std::string::npos; }
bool odd(const std::vector<int>& row) {
  if (row[12] > limit) return false;
  return row[12] % 2 != 0;
}
bool open(int password) { return password > 0; }
int reach(const Outer& outer) { return outer.inner->depth; }
int third(const int* row) { return row[2] % 2; }
int by_alias(const int* row) {
  const int* rest = row;
  return rest[2] % 2;
}
int look_through(void* context) { return *static_cast<int*>(context) % 2; }
bool pass_on(void* context) { return context != nullptr; }

struct Table {
  int* items;
  size_t count;
  size_t capacity;
};
int slot(const Table& table, int key) {
  return table.items[key % table.capacity] % 2 + table.count;
}
int total(const Table& table) {
  int sum = table.items[table.count - 1];
  for (size_t i = 0; i < table.count; ++i) sum += table.items[i];
  return sum;
}

int log_line(const char* format, ...) { return 0; }
int drain(int n, int step, std::string label) {
  while (n > 0) n -= step + label.size();
  return 1;
}
int scale(std::vector<int> read, std::vector<int> walked, std::vector<int> indexed) {
  for (const int factor : read)
    for (int& each : walked) each *= factor;
  indexed[0] = read[0];
  return 1;
}
int twice(int n) { return 2 * n; }

void test_text() { scan("hay"), scan(std::string(300, 'x') + "needle"); }
void test_row() {
  std::vector<int> row(20);
  row[12] = 777;
  odd(row);
}
void test_withheld() { open(31337); }
void test_pointer() {
  Inner inner{5};
  reach({&inner});
}
void test_array() {
  const int row[] = {1, 2, 555};
  third(row);
}
void test_alias() {
  const int row[] = {1, 2, 555};
  by_alias(row);
}
void test_looked_through() {
  int hidden = 5151;
  look_through(&hidden);
}
void test_passed_on() {
  int hidden = 5151;
  pass_on(&hidden);
}
void test_sparse() {
  int items[] = {0, 0, 0, 9191};
  slot({items, 1, 4}, 7);
}
void test_dense() {
  int items[] = {6, 0, 0, 0};
  total({items, 1, 4});
}
void test_variadic() { log_line("%d", 6161); }
void test_whole() { twice(4); }

int main() {
  test_text();
  test_row();
  test_withheld();
  test_pointer();
  test_array();
  test_alias();
  test_looked_through();
  test_passed_on();
  test_sparse();
  test_dense();
  test_variadic();
  test_whole();
  drain(6, 2, "");
  scale({2}, {3}, {4});
}

// record: --test-fn 'test_*'
// $ sensorium grep last needle --fn scan
// exit 3
// + clipped, such as text at e\d+ scan
// $ sensorium watch last --at scan --expr '"needle" in text'
// exit 3
// $ sensorium flow last --task test_text --value 777
// exit 1
// $ sensorium flow last --task test_text --value hay-stack
// exit 1
// $ sensorium flow last --task test_row --value 777
// exit 3
// + beyond the capture, such as row at
// $ sensorium grep last 777 --task test_row
// exit 3
// $ sensorium flow last --task test_row --value needle
// exit 1
// $ sensorium grep last needle --task test_row
// exit 1
// $ sensorium flow last --task test_withheld --value 31337
// exit 3
// + withheld, such as password at
// $ sensorium flow last --task test_pointer --value 6
// exit 3
// $ sensorium flow last --task test_array --value 555
// exit 3
// $ sensorium flow last --task test_whole --value 777
// exit 1
// $ sensorium flow last --task test_alias --value 555
// exit 3
// $ sensorium flow last --task test_looked_through --value 5151
// exit 3
// + beyond the capture, such as context
// $ sensorium grep last 5151 --fn look_through
// exit 3
// $ sensorium flow last --task test_passed_on --value 5151
// exit 1
// $ sensorium flow last --task test_variadic --value 6161
// exit 3
// $ sensorium flow last --task test_sparse --value 9191
// exit 3
// + such as table.items
// $ sensorium flow last --task test_dense --value 9191
// exit 1
// $ sensorium watch last --at slot --expr 'table.items[3] == 9191'
// exit 3
// + lies beyond what was captured
// - out of range
// $ sensorium why last $(sensorium grep last 'CALL    slot' | grep -o '^e[0-9]*') 'table.items[3]'
// exit 3

// At a RETURN without rows, a parameter that the body changes has only its value from entry.
// $ sensorium watch last --at drain --expr 'n == 0 && result == 1'
// exit 3
// + n: the function may change it
// $ sensorium watch last --at drain --expr 'n == 6 && result == 1'
// + \[n as on entry\]
// $ sensorium watch last --at drain --expr 'result == 2 && n == 0'
// exit 1
// $ sensorium watch last --at drain --expr '(step == 0 || label == "x") && result == 1'
// exit 1
// $ for v in read walked indexed; do sensorium watch last --at scale --expr "$v[0] == 9 && result == 1"; echo "$v: $?"; done
// + ^read: 1$
// + ^walked: 3$
// + ^indexed: 3$

// record: --focus odd --focus drain --focus third
// $ sensorium watch last --at drain --expr 'n == 0 && result == 1'
// - on entry
// $ sensorium flow last --value 777
// + operand row\[12\]
// $ sensorium flow last --value 4242
// + limit

// The focus is still compiled in, and changes nothing of what is known about the bodies.
// record:
// $ sensorium grep last 555 --fn third
// exit 3
// $ sensorium watch last --at drain --expr 'step == 0 && result == 1'
// exit 1

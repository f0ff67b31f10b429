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
void test_whole() { twice(4); }

int main() {
  test_text();
  test_row();
  test_withheld();
  test_pointer();
  test_array();
  test_whole();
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

// record: --focus odd
// $ sensorium flow last --value 777
// + operand row\[12\]
// $ sensorium flow last --value 4242
// + limit

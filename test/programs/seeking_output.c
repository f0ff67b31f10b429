/* Output that goes to a file can seek, and is recorded all the same. */
#include <stdio.h>

int main(void) {
  puts("....body");
  const int result = fseek(stdout, 0, SEEK_SET);
  fputs("HEAD", stdout);
  return result != 0;
}

// $ cmake-sensorium run app >file && cat file
// + ^HEADbody$
// $ cmake-sensorium run app >/dev/null
// $ for trace in ../../store/traces/*.db; do sqlite3 "$trace" 'SELECT data FROM output'; done
// 2x body$

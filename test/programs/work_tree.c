/* What is compiled from the same checkout is traced, also outside CMake's source directory. */
int main(void) { return 0; }

// $ git init -q .. && cmake -S ../tests -B ../out >/dev/null && cmake-sensorium run -B ../out check
// exit 77
// $ sensorium tree last
// + percent\(part=3, whole=4\) -> 75
// - borrowed

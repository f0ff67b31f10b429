/* A build that is not CMake's gets its probes from `flags`. */
static int half(int n) {
  const int result = n / 2;
  return result;
}
int main(void) { return half(14) != 7; }

// $ "$(cmake-sensorium flags --compiler)" -Werror $(cmake-sensorium flags --compile --root .. --focus half) ../other_builds.c $(cmake-sensorium flags --link) -o shared
// $ cmake-sensorium exec --focus half -- ./shared && sensorium frame last --fn half
// + result=7
// $ "$(cmake-sensorium flags --compiler)" -static $(cmake-sensorium flags --compile --link --static --root ..) ../other_builds.c -o static
// $ cmake-sensorium exec -- ./static && sensorium tree last
// + half\(n=14\) -> 7
// $ cmake-sensorium flags
// exit 2
// + --compile, --link or --compiler
// Code for another processor gets no probes.
// $ echo 'int same(int n) { return n; }' > other.c && "$(cmake-sensorium flags --compiler)" -m32 $(cmake-sensorium flags --compile) -c other.c && nm other.o
// + T same
// - __sensorium_enter

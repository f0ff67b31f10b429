/* The runtime brings nothing into a program but libc, and calls nothing that a sanitizer or the
   program may have replaced. */
int main(void) { return 0; }

// traces: none
// $ cmake-sensorium build && ldd ../build.sensorium/app
// + libsensorium_rt.so
// - libstdc\+\+|libgcc|libm\.
// $ nm -D --undefined-only "$(dirname "$(command -v cmake-sensorium)")/../lib/sensorium/libsensorium_rt.so"
// + dlvsym
// - \b(mem|str)[a-z]+@|(alloc|free)(@|$)|__tls_get_addr

// The project's own headers are traced once from a precompiled header, and SYSTEM ones are not.
#include <bundled.h>

int main() { return next(1) + Box<int>{2}.get() + bundled(3); }

// variants: O0 O2
// cmake: target_precompile_headers(app PRIVATE own.h)
// cmake: target_include_directories(app SYSTEM PRIVATE system)
// record:
// $ sensorium grep last CALL
// + next\(n=1\)
// + next::<lambda#1>\(
// + Box<int>::get\(
// + matches: 4$

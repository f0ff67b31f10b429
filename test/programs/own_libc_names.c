/* A project's own function wins over the runtime's stand-in for libc's, as it does over libc's. */
int wait(int ticks);

int main(void) { return wait(6); }

// cmake: add_library(clock STATIC clock.c)
// cmake: target_link_libraries(app clock)
// record:
// exit 7
// $ sensorium tree last
// + wait\(ticks=6\) -> 7

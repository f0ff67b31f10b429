// Closes the frames that a longjmp leaves, whoever compiled the code that jumps or that it lands
// in.
#pragma once

namespace sensorium::rt {

// A longjmp may first be called in a signal handler, where libc's cannot be looked up.
void FindJumpFunctions();

// A listener's, told of each longjmp while the frames that it will leave are still open.
inline void (*g_jump_watcher)(const void* buffer);

// What this thread last gave to setjmp.
inline constinit thread_local const void* t_last_jump_buffer
    __attribute__((tls_model("initial-exec"))) = nullptr;

}  // namespace sensorium::rt

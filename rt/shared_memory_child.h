// A child of vfork runs on its parent thread's memory until it execs or exits. Its calls are not
// the parent's, and it has no spool of its own, so they are only counted as a loss.
#pragma once

namespace sensorium::rt {

// Whether this thread's state is in the hands of such a child.
extern constinit thread_local bool t_is_lent __attribute__((tls_model("initial-exec")));

}  // namespace sensorium::rt

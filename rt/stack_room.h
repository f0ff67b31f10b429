// Probes make frames larger, recording or not, so every stack is made larger to match.
//
// The main thread's keeps its limit, which the program reads and its children inherit. It is spread
// to that limit at once, and a second stack is mapped right beneath it.
#pragma once

#include <pthread.h>

namespace sensorium::rt {

// At the start, and whenever RLIMIT_STACK has changed.
void GrowMainStack();

// Makes `grown` a shallow copy of a new thread's attributes, with a larger stack. False if the
// program supplies the stack.
bool GrowThreadStack(const pthread_attr_t* attributes, pthread_attr_t& grown);

}  // namespace sensorium::rt

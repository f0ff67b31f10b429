// A listener may not compile with some version of its framework, or under the program's macros.
// Clang cannot take an error back, so the compiler then starts again, and leaves the listeners out.
#pragma once

namespace clang {
class CompilerInstance;
} // namespace clang

namespace sensorium {

// Starts the compiler again if the first error comes after a listener has begun.
void retryOnListenerError(clang::CompilerInstance &Compiler);

// Whether this is that second compile.
bool isRetryWithoutListeners();

// Says what became of the listener, once the file has compiled without it.
void noteDroppedListener(clang::CompilerInstance &Compiler);

} // namespace sensorium

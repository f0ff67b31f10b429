// Static, shared and loaded libraries are traced; vendored code is not, but its callbacks are.
#include <dlfcn.h>

#include <cstdio>

#include "third_party/each.h"

int from_archive(int n);
int from_shared(int n);
int callback(int n) { return n + 1; }

int from_plugin(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  const int result = reinterpret_cast<int (*)(int)>(dlsym(library, "entry"))(5);
  dlclose(library);
  return result;
}

int main() {
  std::printf("%d %d %d\n", from_archive(1), from_shared(2), each(callback));
  std::printf("%d %d %d\n", from_plugin("libone.so"), from_plugin("libtwo.so"),
              from_plugin("libone.so"));
}

// variants: O0 lto
// cmake: add_library(archive STATIC own/archive.cc)
// cmake: add_library(shared SHARED own/shared.cc)
// cmake: foreach(name one two)
// cmake:   add_library(${name} MODULE own/plugin.cc)
// cmake:   target_compile_definitions(${name} PRIVATE INNER=inner_${name})
// cmake:   add_dependencies(app ${name})
// cmake: endforeach()
// cmake: target_link_libraries(app archive shared)
// cmake: target_link_options(app PRIVATE -Wl,--gc-sections)
// record:
// $ sensorium tree last
// + from_archive\(n=1\) -> 10
// + from_shared\(n=2\) -> 40
// + ^  f\d+ e\d+ callback\(n=3\) -> 4
// 2x inner_one\(n=5\) -> 25
// 1x inner_two\(n=5\) -> 25
// - each\(
// $ sensorium info last
// + 3x plugin.cc:entry
// record: --include third_party --exclude 'own/sh*'
// $ sensorium tree last
// + each\(
// - from_shared

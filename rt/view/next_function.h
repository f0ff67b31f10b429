// How the preloaded library stands in for a function, and reaches the one that it hides.
#pragma once

#include <dlfcn.h>

#include "rt/view/redirect.h"

#define SENSORIUM_STANDS_IN_FOR(name) __asm__(#name) __attribute__((visibility("default")))

namespace sensorium::view {

class NextFunction {
 public:
  constexpr explicit NextFunction(const char* name) : name_(name) {}

  void* Find() {
    if (found_ == nullptr) found_ = dlsym(RTLD_NEXT, name_);
    return found_;
  }

  // Every argument and result of the functions in question is one integer register.
  template <typename... Arguments>
  long operator()(Arguments... arguments) {
    return reinterpret_cast<long (*)(...)>(Find())(arguments...);
  }

 private:
  const char* name_;
  void* found_ = nullptr;
};

template <typename Call>
__attribute__((noinline)) long WithPlace(int directory, const char* path, Request request,
                                         Call call) {
  Place place;
  const char* real = Redirect(place, DirectoryLink(directory).text(), path, request);
  return call(real != nullptr ? real : path);
}

// Calls `call` with the path to use. One that is null or empty names the descriptor itself.
template <typename Call>
long WithRealPath(int directory, const char* path, Request request, Call call) {
  if (path == nullptr || *path == '\0' || !MayRedirect(request)) return call(path);
  return WithPlace(directory, path, request, call);
}

}  // namespace sensorium::view

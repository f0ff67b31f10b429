/* What listeners share: the runtime's calls, as in rt/abi/probes.h and rt/abi/listener_support.h,
   and the means to hook a framework that has no listener interface.

   A listener is a system header that ends the user's file, in any language and standard that its
   framework takes. It leaves libc alone, since a test may have put a mock in any function's place.
 */
#pragma once
#pragma clang system_header

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif
int __sensorium_claim(const void *Owner);
const char *__sensorium_selected_case(void);
void __sensorium_case_sought(int IsFound);
void __sensorium_case_begin(const char *Name, const char *File, int Line);
void __sensorium_case_fail(const char *File, int Line, const char *Text);
void __sensorium_case_end(int Verdict);
void __sensorium_case_expect_end(int Signal, int Status);

int __sensorium_listen(void);
void __sensorium_case_fail_here(const char *Text);
void __sensorium_watch_jump(const void *Buffer, void (*Watcher)(void));
void *__sensorium_allocate(__SIZE_TYPE__ Size);
int __sensorium_is_same_text(const char *Left, const char *Right);
void __sensorium_format(char *To, __SIZE_TYPE__ Size, const char *Format, ...);
void __sensorium_format_list(char *To, __SIZE_TYPE__ Size, const char *Format,
                             __builtin_va_list Arguments);
#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

enum { __sensorium_passed = 1, __sensorium_failed = 2, __sensorium_skipped = 3 };

/* A listener's own function, whose name starts with __sensorium. It is dropped if nothing uses it.
 */
#define SENSORIUM_LISTENER                                                                         \
  __attribute__((no_sanitize("thread", "memory", "function", "cfi"))) static

/* A variable that all the program's files share. */
#define SENSORIUM_SHARED __attribute__((weak, visibility("default")))

/* These begin the definition of a hook on the function with that symbol
   (llvm-pass/ListenerHooks.h). SENSORIUM_AROUND's body is given that function as Real. */
#define SENSORIUM_BEFORE(Symbol, Parameters)                                                       \
  static void __sensorium_before_##Symbol Parameters __asm__("__sensorium_before_" #Symbol);       \
  __attribute__((used)) SENSORIUM_LISTENER void __sensorium_before_##Symbol Parameters
#define SENSORIUM_AROUND(Result, Symbol, ...)                                                      \
  static Result __sensorium_around_##Symbol(Result (*)(__VA_ARGS__),                               \
                                            __VA_ARGS__) __asm__("__sensorium_around_" #Symbol);   \
  __attribute__((used)) SENSORIUM_LISTENER Result __sensorium_around_##Symbol(                     \
      Result (*Real)(__VA_ARGS__), __VA_ARGS__)

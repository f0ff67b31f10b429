// All that the runtime and the view know of x86-64 Linux: instructions, registers, the numbers of
// system calls and the shape of the address space. Other files of rt/ name a system call by SYS_
// only if every 64-bit Linux has it, and assume only that words have 64 bits, the lowest first.
#pragma once

#if !defined(__x86_64__) || !defined(__linux__)
#error "The runtime supports only x86-64 Linux."
#endif

#include <elf.h>
#include <sys/syscall.h>
#include <sys/ucontext.h>
#include <sys/user.h>

#include <cstddef>
#include <cstdint>

namespace sensorium::arch {

inline constexpr uint16_t kElfMachine = EM_X86_64;
inline constexpr uint32_t kPageSize = 4096;
inline constexpr int kUserAddressBits = 47;

// System calls.

// Those that later architectures have only in their ...at forms.
inline constexpr long kSysAccess = SYS_access;
inline constexpr long kSysChmod = SYS_chmod;
inline constexpr long kSysChown = SYS_chown;
inline constexpr long kSysCreat = SYS_creat;
inline constexpr long kSysFutimesat = SYS_futimesat;
inline constexpr long kSysLchown = SYS_lchown;
inline constexpr long kSysLink = SYS_link;
inline constexpr long kSysLstat = SYS_lstat;
inline constexpr long kSysMkdir = SYS_mkdir;
inline constexpr long kSysMknod = SYS_mknod;
inline constexpr long kSysOpen = SYS_open;
inline constexpr long kSysReadlink = SYS_readlink;
inline constexpr long kSysRename = SYS_rename;
inline constexpr long kSysRmdir = SYS_rmdir;
inline constexpr long kSysStat = SYS_stat;
inline constexpr long kSysSymlink = SYS_symlink;
inline constexpr long kSysUnlink = SYS_unlink;
inline constexpr long kSysUtime = SYS_utime;
inline constexpr long kSysUtimes = SYS_utimes;
// Newer than some systems' headers.
inline constexpr long kSysFchmodat2 = 452;

// Returns the result, or minus the error number.
template <typename... Arguments>
inline long Syscall(long number, Arguments... arguments) {
  // NOLINTNEXTLINE(google-readability-casting): each is a pointer or an integer.
  const long words[6] = {(long)arguments...};
  register long fourth __asm__("r10") = words[3];
  register long fifth __asm__("r8") = words[4];
  register long sixth __asm__("r9") = words[5];
  long result = number;
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth),
                     "r"(sixth)
                   : "rcx", "r11", "memory");
  return result;
}

// The registers of a thread that ptrace has stopped at a system call, for PTRACE_GETREGS.
struct CallRegisters {
  user_regs_struct all;

  auto& number() { return all.orig_rax; }
  auto& result() { return all.rax; }
  auto& argument(size_t position) {
    decltype(all.rdi)* const in_order[] = {&all.rdi, &all.rsi, &all.rdx,
                                           &all.r10, &all.r8,  &all.r9};
    return *in_order[position];
  }
  // At the call's exit: has the thread make it again.
  void Repeat() {
    constexpr int kInstructionSize = 2;
    all.rax = all.orig_rax;
    all.rip -= kInstructionSize;
  }
};

// Signals.

inline constexpr size_t kKernelSignalSetSize = 8;
inline constexpr size_t kKernelSignalActionSize = 32;
inline constexpr int kSignalRestorerFlag = 0x04000000;  // libc adds it to every action.

inline uint64_t StackPointer(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RSP];
}
inline uint64_t ProgramCounter(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RIP];
}

// Makes the signal handler's return a call of `function(buffer)`, on the stack as it stood when
// __builtin_setjmp filled `buffer`.
inline void ReturnIntoCall(ucontext_t& context, void (*function)(void**), void** buffer) {
  greg_t* registers = context.uc_mcontext.gregs;
  registers[REG_RIP] = reinterpret_cast<greg_t>(function);
  registers[REG_RDI] = reinterpret_cast<greg_t>(buffer);
  registers[REG_RSP] = (reinterpret_cast<greg_t>(buffer[2]) & ~greg_t{15}) - 8;
}

// A handler of one argument ignores the other two, so either kind can be called in this way.
template <typename Info>
inline void CallSignalHandler(void (*handler)(int), int signal, Info* info, void* context) {
  auto* call = reinterpret_cast<void (*)(int, Info*, void*)>(reinterpret_cast<void*>(handler));
  call(signal, info, context);
}

// Stacks.

// What a function that has a frame pointer begins its part of the stack with.
struct StackLink {
  const StackLink* caller;
  uint64_t return_address;
};

// A thread's state for SENSORIUM_SECOND_STACK_CALL.
struct SecondStack {
  char* top;                   // Null if it has none.
  const StackLink* first_end;  // Where the first stack was left. Null while the second is free.
};

// Instructions.

inline void Zero(void* to, size_t size) {
  __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
}

// Without the fence, hand-offs between threads can be stamped out of order.
inline uint64_t Ticks() {
  __builtin_ia32_lfence();
  return __builtin_ia32_rdtsc();
}

// What one load reads.
using ByteVector = char __attribute__((vector_size(16)));

// A bit for each byte that is NUL, the first lowest.
inline uint32_t NulMask(ByteVector bytes) {
  return static_cast<uint32_t>(__builtin_ia32_pmovmskb128(bytes == ByteVector{}));
}

// A client request. The rotations add up to none, so on a real processor it returns 0.
inline uint64_t AskValgrind(uint64_t request, int64_t argument = 0) {
  const uint64_t words[6] = {request, static_cast<uint64_t>(argument)};
  uint64_t result = 0;
  __asm__ volatile(
      "rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
      "xchgq %%rbx, %%rbx"
      : "+d"(result)
      : "a"(words)
      : "cc", "memory");
  return result;
}

}  // namespace sensorium::arch

// The bodies of naked functions. They are given symbols' names as strings.
// clang-format off

// vfork, between `uint32_t before()` and, in the parent, `int after(long result, uint32_t state)`.
// The child overwrites the stack, so the return address and the state wait in registers.
static_assert(SYS_vfork == 58);
#define SENSORIUM_VFORK_BODY(before, after)                        \
  __asm__("push %rax; call " before "; pop %rdx; mov %eax, %esi\n" \
          "pop %rdx; mov $58, %eax; syscall; push %rdx\n"          \
          "mov %rax, %rdi; test %rax, %rax; jnz " after "; ret")

// Calls `void* choose(first argument)`, then jumps to the function that it returns with the first
// two arguments, the stack and the return address as they were. `label` names this body.
#define SENSORIUM_JUMP_TO_CHOSEN_BODY(label, choose)                   \
  __asm__(label ": push %rdi; push %rsi; push %rax; call " choose "\n" \
          "pop %rsi; pop %rsi; pop %rdi; jmp *%rax")

// Jumps to `label` with a number for the second argument.
#define SENSORIUM_JUMP_WITH_SECOND_ARGUMENT_BODY(label, number) \
  __asm__("mov $" #number ", %esi; jmp " label)

// Whole functions. Each has a frame pointer, by which an unwinder finds the stack that it left.
#define SENSORIUM_FUNCTION_WITH_LINK(name, body)                                        \
  __asm__(".pushsection .text; .p2align 4; .type " name ", @function\n"                 \
          name ": .cfi_startproc\n"                                                     \
          "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"                  \
          "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"                                \
          body "\n"                                                                     \
          "leave; .cfi_def_cfa %rsp, 8; ret\n"                                          \
          ".cfi_endproc; .size " name ", . - " name "; .popsection")

// `name(argument, function, top)` calls `function(argument)` on the stack below `top`.
#define SENSORIUM_CALL_ON_STACK(name) SENSORIUM_FUNCTION_WITH_LINK(name, "mov %rdx, %rsp; call *%rsi")

// `name` passes its arguments to `target`: on the thread-local SecondStack `state` if that is free,
// or else where it is. One instruction takes it, since a signal handler may switch fibers.
#define SENSORIUM_SECOND_STACK_CALL(name, target, state)                                \
  SENSORIUM_FUNCTION_WITH_LINK(name,                                                    \
      "mov " state "@gottpoff(%rip), %r10; mov %fs:(%r10), %r11\n"                      \
      "test %r11, %r11; jz 1f; xor %eax, %eax; cmpxchg %rbp, %fs:8(%r10); jne 1f\n"     \
      "mov %r11, %rsp; call " target "; mov %rbp, %rsp\n"                               \
      "mov " state "@gottpoff(%rip), %r10; movq $0, %fs:8(%r10)\n"                      \
      ".cfi_remember_state; pop %rbp; .cfi_def_cfa %rsp, 8; ret; .cfi_restore_state\n"  \
      "1: call " target)
// clang-format on

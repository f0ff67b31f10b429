file(GLOB sources CONFIGURE_DEPENDS *.cc)

add_library(sensorium_rt SHARED ${sources})
add_library(sensorium_rt_static STATIC ${sources})
target_compile_definitions(sensorium_rt_static PRIVATE SENSORIUM_STATIC)

# For code that runs inside other programs: optimised in every build type, and without calls to
# memcpy, which sanitizers intercept, or to __tls_get_addr, which may allocate.
set(guest_options -O2 -fno-builtin -fno-exceptions -fno-rtti -fno-stack-protector
                  -fno-strict-aliasing -fasynchronous-unwind-tables -fcf-protection=none
                  -ftls-model=initial-exec)
check_folder(abi)
check_folder(arch)
check_folder(. USES rt/abi rt/arch)
add_subdirectory(view)

foreach(target sensorium_rt sensorium_rt_static)
  # A probe whose definition differs from rt/abi would otherwise be another function of that name.
  target_compile_options(${target} PRIVATE ${guest_options}
    -Werror=$<IF:$<CXX_COMPILER_ID:GNU>,missing-declarations,missing-prototypes>)
  add_dependencies(${target} rt.includes)
  set_target_properties(
    ${target}
    PROPERTIES OUTPUT_NAME sensorium_rt
               LIBRARY_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}"
               ARCHIVE_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}"
               POSITION_INDEPENDENT_CODE ON
               CXX_VISIBILITY_PRESET hidden)
endforeach()

# Function ids would start again if the library went with its last user. Lazy binding would run the
# loader inside signal handlers. One stand-in that calls another must not get a test's fake.
target_link_options(sensorium_rt PRIVATE -nodefaultlibs
                    LINKER:-z,nodelete,-z,now,-z,defs,-Bsymbolic-functions)
target_link_libraries(sensorium_rt PRIVATE c)

set(replaced
    sigaction signal __sysv_signal sigaltstack _exit _Exit mprotect pthread_create
    execve execvpe fexecve execv execvp execl execlp execle posix_spawn posix_spawnp
    system popen wait waitpid wait4 waitid thrd_create clone vfork mlockall
    __sigsetjmp setjmp _setjmp siglongjmp longjmp _longjmp __longjmp_chk
    printf fprintf dprintf vprintf vfprintf vdprintf __printf_chk __fprintf_chk __vfprintf_chk
    puts fputs putchar putc fputc fwrite write writev
    getrlimit getrlimit64 setrlimit setrlimit64 prlimit prlimit64)
set(allocator malloc calloc realloc free)
list(APPEND replaced ${allocator} aligned_alloc memalign posix_memalign valloc pvalloc)
list(TRANSFORM replaced PREPEND "-Wl,--wrap=")
# A wrapped name would no longer take the program's own allocator out of its archive.
list(TRANSFORM allocator PREPEND "-Wl,--undefined=")
list(APPEND replaced ${allocator})
list(JOIN replaced "\n" replaced)
file(CONFIGURE OUTPUT "${SENSORIUM_LIB_DIR}/static.rsp" CONTENT "${replaced}\n")

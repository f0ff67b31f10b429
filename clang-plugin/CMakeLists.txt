check_folder(listeners)
check_folder(. USES llvm-pass)
check_folder(focus USES clang-plugin)
check_folder(entry USES clang-plugin/focus)

file(GLOB sources CONFIGURE_DEPENDS *.cpp entry/*.cpp focus/*.cpp)
list(FILTER sources EXCLUDE REGEX "/VersionCheck\\.cpp$")
add_library(sensorium-plugin MODULE ${sources})
add_dependencies(sensorium-plugin clang-plugin.entry.includes clang-plugin.listeners.includes)
# Clang's and LLVM's symbols come from the compiler that loads it.
target_include_directories(sensorium-plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

add_library(sensorium-version-check MODULE VersionCheck.cpp)
target_compile_definitions(sensorium-version-check PRIVATE SENSORIUM_LLVM_MAJOR=${LLVM_VERSION_MAJOR})
set_target_properties(sensorium-plugin sensorium-version-check
                      PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}")

# Tells the driver which Clang to look for, and where first.
file(CONFIGURE OUTPUT "${SENSORIUM_LIB_DIR}/clang.txt"
     CONTENT "${LLVM_VERSION_MAJOR}\n${LLVM_TOOLS_BINARY_DIR}\n")

configure_file(dataflow_abi.txt "${SENSORIUM_LIB_DIR}" COPYONLY)

# The plugin adds select.h to every file. It has all the listeners, and each tests whether it applies.
file(GLOB listeners CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/listeners" listeners/*.h)
foreach(listener IN LISTS listeners)
  configure_file("listeners/${listener}" "${SENSORIUM_LIB_DIR}/listeners/${listener}" COPYONLY)
endforeach()
list(REMOVE_ITEM listeners runtime.h)
list(TRANSFORM listeners REPLACE ".+" "#include \"\\0\"\n")
list(JOIN listeners "" includes)
file(CONFIGURE OUTPUT "${SENSORIUM_LIB_DIR}/listeners/select.h"
     CONTENT "#pragma clang system_header\n#ifndef SENSORIUM_NO_LISTENERS\n${includes}#endif\n")

# They use the namespace llvm, whose Type would clash with Clang's.
set_source_files_properties(Options.cpp TracedFiles.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

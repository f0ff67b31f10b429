file(GLOB sources CONFIGURE_DEPENDS *.cpp focus/*.cpp)
list(FILTER sources EXCLUDE REGEX "/VersionCheck\\.cpp$")
add_library(sensorium-plugin MODULE ${sources})
# Clang's and LLVM's symbols come from the compiler that loads it.
target_include_directories(sensorium-plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

add_library(sensorium-version-check MODULE VersionCheck.cpp)
target_compile_definitions(sensorium-version-check PRIVATE SENSORIUM_LLVM_MAJOR=${LLVM_VERSION_MAJOR})
set_target_properties(sensorium-plugin sensorium-version-check
                      PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}")

# Tells the driver which Clang to look for, and where first.
file(CONFIGURE OUTPUT "${SENSORIUM_LIB_DIR}/clang.txt"
     CONTENT "${LLVM_VERSION_MAJOR}\n${LLVM_TOOLS_BINARY_DIR}\n")

foreach(listener catch2.h doctest.h gtest.h runtime.h select.h unity.h)
  configure_file("listeners/${listener}" "${SENSORIUM_LIB_DIR}/listeners/${listener}" COPYONLY)
endforeach()

# They use the namespace llvm, whose Type would clash with Clang's.
set_source_files_properties(Options.cpp TracedFiles.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

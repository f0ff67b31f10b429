file(GLOB sources CONFIGURE_DEPENDS *.cpp focus/*.cpp)
add_library(sensorium-plugin MODULE ${sources})
# Clang's and LLVM's symbols come from the compiler that loads it.
target_include_directories(sensorium-plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_target_properties(sensorium-plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}")

foreach(listener catch2.h doctest.h gtest.h runtime.h select.h unity.h)
  configure_file("listeners/${listener}" "${SENSORIUM_LIB_DIR}/listeners/${listener}" COPYONLY)
endforeach()

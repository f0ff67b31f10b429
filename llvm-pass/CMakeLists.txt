file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sensorium-pass MODULE ${sources})
check_folder(. USES rt/abi)
add_dependencies(sensorium-pass llvm-pass.includes)
# LLVM's symbols come from the compiler that loads it.
target_include_directories(sensorium-pass SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_target_properties(sensorium-pass PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}")

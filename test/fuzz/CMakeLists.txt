# `tools/dev fuzz` builds these, with Clang and sanitizers, in a tree of their own.
function(add_fuzzer name)
  add_executable(${name}-fuzzer ${name}.cc)
  target_link_libraries(${name}-fuzzer PRIVATE ${ARGN})
  target_link_options(${name}-fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name}-fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_BIN_DIR}")
endfunction()

add_fuzzer(payload query.trace.redact)
add_fuzzer(predicate query.model.predicate)
add_fuzzer(spool tools.cmake-sensorium.convert)

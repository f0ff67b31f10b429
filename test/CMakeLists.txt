find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

# ctest reads this itself, so every test inherits the variable (query/base/check.h).
file(CONFIGURE OUTPUT check_invariants.cmake CONTENT "set(ENV{SENSORIUM_CHECK_INVARIANTS} 1)\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
             "${CMAKE_CURRENT_BINARY_DIR}/check_invariants.cmake")

add_subdirectory(agents)
add_subdirectory(bench)
add_subdirectory(checks)
add_subdirectory(fuzz EXCLUDE_FROM_ALL)
add_subdirectory(pictures)
add_subdirectory(runner)
add_subdirectory(unit/query)
add_subdirectory(unit/driver)
add_subdirectory(unit/convert)
add_subdirectory(unit/store)
add_program_tests(programs)
add_program_tests(corpus)
add_test(NAME vectors COMMAND "${PROJECT_SOURCE_DIR}/vectors/run" $<TARGET_FILE:sensorium>)

find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

add_subdirectory(runner)
add_subdirectory(unit/query)
add_subdirectory(unit/driver)
add_subdirectory(unit/convert)
add_program_tests(programs)
add_program_tests(corpus)

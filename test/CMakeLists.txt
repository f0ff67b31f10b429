find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

add_subdirectory(unit/query)
add_subdirectory(unit/driver)
add_subdirectory(unit/convert)
add_subdirectory(programs)

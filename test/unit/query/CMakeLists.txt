file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(query_test ${sources})
target_link_libraries(query_test PRIVATE query.commands GTest::gmock GTest::gtest_main)
target_compile_definitions(query_test PRIVATE SENSORIUM_PROGRAM="$<TARGET_FILE:sensorium>")
# The tests spend their time in the code under test, so optimising them only slows the build.
target_compile_options(query_test PRIVATE -O0)
add_dependencies(query_test sensorium)
gtest_discover_tests(query_test DISCOVERY_MODE PRE_TEST)

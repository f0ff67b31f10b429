# What real recordings leave in the store, and what they must not.
find_package(ZLIB REQUIRED)
add_executable(store_test evidence_test.cc secrets_property_test.cc secrets_test.cc)
target_link_libraries(store_test PRIVATE driver_test_support GTest::gmock_main PkgConfig::RE2 ZLIB::ZLIB)
target_compile_options(store_test PRIVATE -O0)
add_dependencies(store_test cmake-sensorium sensorium)
gtest_discover_tests(store_test TEST_PREFIX store. DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

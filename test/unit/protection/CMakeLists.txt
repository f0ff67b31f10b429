# What an experiment can and cannot do, for each kind of user and machine.
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)

add_executable(protection-subject subject.cc)
target_link_libraries(protection-subject PRIVATE Threads::Threads)

add_executable(protection_test protection_test.cc setting.cc world.cc)
target_link_libraries(protection_test PRIVATE query.protection GTest::gmock_main PkgConfig::SECCOMP)
target_compile_definitions(protection_test PRIVATE GUARD_PROGRAM="$<TARGET_FILE:sensorium-guard>"
                           SUBJECT_PROGRAM="$<TARGET_FILE:protection-subject>")
target_compile_options(protection_test PRIVATE -O0)
set_target_properties(protection_test PROPERTIES UNITY_BUILD ON)
add_dependencies(protection_test protection-subject)
gtest_discover_tests(protection_test TEST_PREFIX protection. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                     PROPERTIES TIMEOUT 300)

add_library(driver_test_support STATIC shop_project.cc workspace.cc)
target_link_libraries(driver_test_support PUBLIC tools.cmake-sensorium.commands GTest::gmock)
target_compile_definitions(driver_test_support PRIVATE SENSORIUM_DRIVER="$<TARGET_FILE:cmake-sensorium>")

add_executable(driver_unit_test
  closing_lines_test.cc
  compiler_wrapper_test.cc
  focus_spec_test.cc
  options_test.cc
  output_log_test.cc
  project_test.cc)

# These run the real programs on small projects.
add_executable(driver_command_test
  bad_input_test.cc
  case_selection_test.cc
  cmake_features_test.cc
  ctest_test.cc
  focus_test.cc
  install_test.cc
  other_builds_test.cc
  rerun_test.cc
  run_test.cc
  settings_file_test.cc
  shadow_tree_test.cc
  source_view_test.cc
  terminal_test.cc)
add_dependencies(driver_command_test cmake-sensorium sensorium)

foreach(test driver_unit_test driver_command_test)
  target_link_libraries(${test} PRIVATE driver_test_support GTest::gmock_main PkgConfig::RE2)
  # Optimising GoogleTest's macros takes far longer than running them.
  target_compile_options(${test} PRIVATE -O0)
  gtest_discover_tests(${test} TEST_PREFIX driver. DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endforeach()

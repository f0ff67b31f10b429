add_subdirectory(convert)

add_library(sensorium_driver_support STATIC
  support/colour.cc
  support/console.cc
  support/files.cc
  support/installation.cc
  support/process.cc
  support/words.cc)
target_link_libraries(sensorium_driver_support PUBLIC absl::status absl::statusor absl::strings)

add_library(sensorium_shadow STATIC
  shadow/build_log.cc
  shadow/clang.cc
  shadow/cmake_cache.cc
  shadow/code_model.cc
  shadow/compiler_command.cc
  shadow/compiler_wrapper.cc
  shadow/digest.cc
  shadow/fetched_sources.cc
  shadow/flag_oracle.cc
  shadow/focus.cc
  shadow/lost_features.cc
  shadow/presets.cc
  shadow/probe_flags.cc
  shadow/probed_compilers.cc
  shadow/project.cc
  shadow/run_paths.cc
  shadow/shadow_cache.cc
  shadow/shadow_tree.cc
  shadow/source_view.cc
  shadow/turns.cc
  shadow/unit_index.cc
  shadow/view_layer.cc
  shadow/view_rules.cc)
target_link_libraries(sensorium_shadow
  PUBLIC sensorium_driver_support PkgConfig::SODIUM
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::RE2 sensorium_trace sensorium_view)

add_library(sensorium_launch STATIC run/file_follower.cc run/launch.cc run/output_relay.cc
            run/stdin_watch.cc run/supervisor.cc)
target_link_libraries(sensorium_launch PUBLIC sensorium_driver_support sensorium_records)

add_library(sensorium_driver STATIC
  closing_lines.cc
  flags_command.cc
  leftover_commands.cc
  look_command.cc
  option_checks.cc
  options.cc
  record_commands.cc
  run/ctest.cc
  run/ctest_arguments.cc
  run/ctest_files.cc
  run/invocation.cc
  run/verdicts.cc
  settings_file.cc
  snapshot_command.cc)
target_link_libraries(sensorium_driver
  PUBLIC sensorium_convert sensorium_launch sensorium_shadow sensorium_trace
  PRIVATE absl::str_format CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::RE2
          sensorium_completion tomlplusplus::tomlplusplus)

# One of these starts for every compile and every test, so they are kept apart from the driver and
# load only the libraries that they use.
add_executable(sensorium-compiler-wrapper shadow/compiler_wrapper_main.cc)
target_link_libraries(sensorium-compiler-wrapper PRIVATE sensorium_shadow)
add_executable(sensorium-launcher run/launcher_main.cc)
target_link_libraries(sensorium-launcher PRIVATE sensorium_launch absl::str_format)
foreach(helper compiler-wrapper launcher)
  target_link_options(sensorium-${helper} PRIVATE LINKER:--as-needed)
  set_target_properties(sensorium-${helper} PROPERTIES
    OUTPUT_NAME ${helper}
    RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}")
endforeach()

# ctest may come with a C++ library of its own.
add_library(sensorium-ctest MODULE run/ctest_preload.cc)
target_link_options(sensorium-ctest PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--exclude-libs,ALL,--gc-sections,-Bsymbolic)
set_target_properties(sensorium-ctest PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}")

foreach(hooks shadow/cache shadow/early shadow/project run/test)
  configure_file(${hooks}_hooks.cmake "${SENSORIUM_LIB_DIR}" COPYONLY)
endforeach()

add_executable(cmake-sensorium main.cc)
target_link_libraries(cmake-sensorium PRIVATE sensorium_driver)
set_target_properties(cmake-sensorium PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_BIN_DIR}")
add_dependencies(cmake-sensorium sensorium-compiler-wrapper sensorium-launcher sensorium-plugin
                 sensorium-pass sensorium-version-check sensorium_rt sensorium_rt_static
                 sensorium-ctest sensorium-view sensorium-in-view)

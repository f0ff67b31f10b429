set(driver tools/cmake-sensorium)
add_folder(support USES query/base)
add_folder(records USES query/base HEADERS query/trace)
add_folder(launcher USES ${driver}/records ${driver}/support
  EXCEPT ctest_preload.cc launcher_main.cc)
add_folder(shadow USES query/trace ${driver}/support HEADERS rt/view LIBRARIES sensorium_view
  EXCEPT compiler_wrapper_main.cc)

add_folder(convert/spool USES query/trace/redact
  LIBRARIES absl::flat_hash_map absl::flat_hash_set absl::int128 absl::node_hash_map)
add_folder(convert/retention USES ${driver}/convert/spool ${driver}/records)
add_folder(convert/values USES ${driver}/convert/spool)
add_folder(convert/origins USES ${driver}/convert/spool LIBRARIES absl::inlined_vector)
add_folder(convert/rows USES ${driver}/convert/origins ${driver}/convert/retention ${driver}/convert/values)
add_folder(convert USES ${driver}/convert/rows)
add_folder(convert/live USES ${driver}/convert)

add_folder(run USES query/protection ${driver}/convert ${driver}/launcher ${driver}/shadow)
add_folder(commands USES query/completion ${driver}/convert/live ${driver}/run
  LIBRARIES tomlplusplus::tomlplusplus)

# One of these starts for every compile and every test, so they are kept apart from the driver and
# load only the libraries that they use.
add_executable(sensorium-compiler-wrapper shadow/compiler_wrapper_main.cc)
target_link_libraries(sensorium-compiler-wrapper PRIVATE tools.cmake-sensorium.shadow)
add_executable(sensorium-launcher launcher/launcher_main.cc)
target_link_libraries(sensorium-launcher PRIVATE tools.cmake-sensorium.launcher)
target_link_options(sensorium-launcher PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
foreach(helper compiler-wrapper launcher)
  target_link_options(sensorium-${helper} PRIVATE LINKER:--as-needed)
  set_target_properties(sensorium-${helper} PROPERTIES
    OUTPUT_NAME ${helper}
    RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}")
endforeach()

# ctest may come with a C++ library of its own.
add_library(sensorium-ctest MODULE launcher/ctest_preload.cc)
target_link_options(sensorium-ctest PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--exclude-libs,ALL,--gc-sections,-Bsymbolic)
set_target_properties(sensorium-ctest PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}")

foreach(hooks shadow/cache shadow/early shadow/project run/test)
  configure_file(${hooks}_hooks.cmake "${SENSORIUM_LIB_DIR}" COPYONLY)
endforeach()

add_executable(cmake-sensorium main.cc)
target_link_libraries(cmake-sensorium PRIVATE tools.cmake-sensorium.commands)
set_target_properties(cmake-sensorium PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_BIN_DIR}")
add_dependencies(cmake-sensorium sensorium-compiler-wrapper sensorium-launcher sensorium-plugin
                 sensorium-pass sensorium-version-check sensorium_rt sensorium_rt_static
                 sensorium-ctest sensorium-view sensorium-in-view)

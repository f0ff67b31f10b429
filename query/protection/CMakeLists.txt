pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)

# It starts for every experiment, so it loads as little as it can.
check_folder(guard)
file(GLOB guard_sources CONFIGURE_DEPENDS guard/*.cc)
add_executable(sensorium-guard ${guard_sources})
add_dependencies(sensorium-guard query.protection.guard.includes)
target_link_libraries(sensorium-guard PRIVATE PkgConfig::SECCOMP)
target_link_options(sensorium-guard PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--as-needed,--gc-sections)
set_target_properties(sensorium-guard PROPERTIES
  OUTPUT_NAME guard
  RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}")

add_folder(. USES query/base HEADERS query/protection/guard)
add_dependencies(query.protection sensorium-guard)

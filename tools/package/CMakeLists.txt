# `cmake --install` and `cpack`. The installed tree has the layout of the build tree's bin/ and lib/,
# and no file in it knows the prefix.
set(library lib/sensorium)
install(TARGETS sensorium cmake-sensorium DESTINATION bin)
install(TARGETS sensorium-compiler-wrapper sensorium-launcher sensorium-version-check
                sensorium-plugin sensorium-pass sensorium_rt sensorium_rt_static
                sensorium-ctest sensorium-view sensorium-in-view sensorium-guard
        DESTINATION ${library})
foreach(file clang.txt dataflow_abi.txt static.rsp cache_hooks.cmake early_hooks.cmake
             project_hooks.cmake test_hooks.cmake)
  install(FILES "${SENSORIUM_LIB_DIR}/${file}" DESTINATION ${library})
endforeach()
install(DIRECTORY "${SENSORIUM_LIB_DIR}/listeners" DESTINATION ${library})
install(FILES "${PROJECT_BINARY_DIR}/share/sensorium/sensorium.vsix" DESTINATION share/sensorium)

set(completion ../../query/completion)
# Bash and fish load a command's completions from the file of its name.
foreach(program sensorium cmake-sensorium)
  install(FILES ${completion}/sensorium.bash DESTINATION share/bash-completion/completions
          RENAME ${program})
  install(FILES ${completion}/sensorium.fish DESTINATION share/fish/vendor_completions.d
          RENAME ${program}.fish)
endforeach()
install(FILES ${completion}/sensorium.zsh DESTINATION share/zsh/vendor-completions RENAME _sensorium)

set(manual share/doc/sensorium)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" DESTINATION ${manual})
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION ${manual} RENAME copyright)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION ${manual})

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The Sensorium project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "record what a C or C++ program did, then ask it questions")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "cmake-sensorium rebuilds a project with probes, runs its tests and stores
calls, returns and exceptions with their values. sensorium answers questions
from those traces.")
set(CPACK_PACKAGING_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# LLVM has the symbolizer that finds a crash's line and the archiver for LTO; libclang-rt has the
# sanitizers.
set(llvm ${SENSORIUM_LLVM_VERSION})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${llvm}, llvm-${llvm}, libclang-rt-${llvm}-dev, cmake (>= 3.24), make | ninja-build")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS bubblewrap)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, ccache, clang-tools-${llvm}, libomp-${llvm}-dev")
include(CPack)

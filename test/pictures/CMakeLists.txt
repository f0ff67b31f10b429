# They run where tools/dev has installed the packages of ../agents/package-lock.json.
foreach(name record page navigation files perfetto)
  add_test(NAME pictures.${name}
           COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs"
           WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/../agents")
  set(role REQUIRED)
  if(name STREQUAL "record")
    set(role SETUP)
  endif()
  set_tests_properties(pictures.${name} PROPERTIES
    ENVIRONMENT "SENSORIUM_BIN_DIR=${SENSORIUM_BIN_DIR}"
    FIXTURES_${role} pictures_project
    TIMEOUT 600)
endforeach()

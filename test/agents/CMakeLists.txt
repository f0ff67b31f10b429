# They run here, where tools/dev has installed the packages of package-lock.json.
foreach(name record protocol governance json)
  add_test(NAME agents.${name} COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs")
  set_tests_properties(agents.${name} PROPERTIES
    ENVIRONMENT "SENSORIUM_BIN_DIR=${SENSORIUM_BIN_DIR}"
    TIMEOUT 600)
  if(name STREQUAL "record")
    set_tests_properties(agents.${name} PROPERTIES FIXTURES_SETUP agents_project)
  else()
    set_tests_properties(agents.${name} PROPERTIES FIXTURES_REQUIRED agents_project)
  endif()
endforeach()

# A .vsix is a zip file. The extension has no dependencies, so CMake can pack it without npm.
set(contents "${CMAKE_CURRENT_BINARY_DIR}/contents")
configure_file(package.json "${contents}/extension/package.json" @ONLY)
configure_file(extension.js "${contents}/extension/extension.js" COPYONLY)
configure_file("${PROJECT_SOURCE_DIR}/LICENSE" "${contents}/extension/LICENSE.txt" COPYONLY)
configure_file(extension.vsixmanifest "${contents}/extension.vsixmanifest" @ONLY)
configure_file(content_types.xml "${contents}/[Content_Types].xml" COPYONLY)

set(package "${PROJECT_BINARY_DIR}/share/sensorium/sensorium.vsix")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/sensorium")
add_custom_command(
  OUTPUT "${package}"
  COMMAND "${CMAKE_COMMAND}" -E tar cf "${package}" --format=zip "[Content_Types].xml"
          extension.vsixmanifest extension/package.json extension/extension.js extension/LICENSE.txt
  DEPENDS "${contents}/extension/package.json" "${contents}/extension/extension.js"
          "${contents}/extension.vsixmanifest"
  WORKING_DIRECTORY "${contents}"
  VERBATIM)
add_custom_target(vscode-extension ALL DEPENDS "${package}")

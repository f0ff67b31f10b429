foreach(shell bash fish zsh)
  file(READ sensorium.${shell} script)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sensorium.${shell})
  string(APPEND scripts "{\"${shell}\", R\"script(${script})script\"},\n")
endforeach()
file(CONFIGURE OUTPUT scripts.inc CONTENT "@scripts@" @ONLY)

add_folder(. USES query/base LIBRARIES CLI11::CLI11)
target_include_directories(query.completion PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

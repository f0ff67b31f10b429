add_library(sensorium_view STATIC calls.cc layer.cc listing.cc place.cc programs.cc redirect.cc)
check_folder(. USES rt)
add_dependencies(sensorium_view rt.view.includes)

add_library(sensorium-view SHARED exec_functions.cc file_functions.cc)
target_link_libraries(sensorium-view PRIVATE sensorium_view c)
target_link_options(sensorium-view PRIVATE -nodefaultlibs LINKER:-z,now,-z,defs,-Bsymbolic-functions)

add_executable(sensorium-in-view in_view_main.cc tracer.cc)
target_link_libraries(sensorium-in-view PRIVATE sensorium_view)

foreach(target sensorium_view sensorium-view)
  target_compile_options(${target} PRIVATE ${guest_options})
endforeach()
set_target_properties(
  sensorium_view sensorium-view sensorium-in-view
  PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}"
             RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_LIB_DIR}"
             POSITION_INDEPENDENT_CODE ON
             CXX_VISIBILITY_PRESET hidden)
set_target_properties(sensorium-in-view PROPERTIES OUTPUT_NAME in-view)

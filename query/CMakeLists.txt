add_subdirectory(trace)

find_package(ZLIB REQUIRED)

# The files of the page that `view` writes go into the binary.
file(GLOB page_files CONFIGURE_DEPENDS picture/page/*)
set(embedded_page "${CMAKE_CURRENT_BINARY_DIR}/embedded_page.cc")
add_custom_command(
  OUTPUT "${embedded_page}"
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${embedded_page}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/picture/embed.cmake"
  DEPENDS picture/embed.cmake ${page_files}
  VERBATIM)

# The commands and their answers, for any front end.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     analysis/*.cc commands/*.cc lang/*.cc picture/*.cc render/*.cc text/*.cc)
add_library(sensorium_query STATIC ${sources} "${embedded_page}")
set_target_properties(sensorium_query PROPERTIES UNITY_BUILD OFF)  # Its files reuse local names.
target_link_libraries(sensorium_query
  PUBLIC sensorium_trace_reader absl::str_format absl::time
  PRIVATE PkgConfig::GMP PkgConfig::RAPIDJSON PkgConfig::RE2 ZLIB::ZLIB sensorium_driver_support)

file(GLOB sources CONFIGURE_DEPENDS mcp/*.cc governance/*.cc)
add_library(sensorium_mcp STATIC ${sources})
target_link_libraries(sensorium_mcp
  PUBLIC sensorium_query sensorium_driver_support PkgConfig::SODIUM
  PRIVATE PkgConfig::RE2 Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS json/*.cc)
add_library(sensorium_json STATIC ${sources})
target_link_libraries(sensorium_json PUBLIC sensorium_query PRIVATE PkgConfig::RE2)

# Objects, since each chapter of the catalog adds itself and nothing else refers to it.
file(GLOB sources CONFIGURE_DEPENDS catalog/*.cc)
add_library(sensorium_catalog OBJECT ${sources})
target_link_libraries(sensorium_catalog PUBLIC sensorium_json sensorium_mcp sensorium_query)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(sensorium ${sources})
target_link_libraries(sensorium PRIVATE sensorium_catalog sensorium_completion CLI11::CLI11
                                        PkgConfig::RE2)
set_target_properties(sensorium PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_BIN_DIR}")

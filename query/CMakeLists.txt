find_package(ZLIB REQUIRED)

# What the recorder uses too. Its small programs link only the files that they need.
add_folder(base HEADERS rt/abi
  LIBRARIES absl::cord absl::status absl::statusor absl::str_format absl::strings absl::time
            nlohmann_json::nlohmann_json PkgConfig::RAPIDJSON PkgConfig::RE2 PkgConfig::SODIUM
            Threads::Threads)
add_subdirectory(completion)
add_folder(trace USES query/base LIBRARIES SQLite::SQLite3)
add_folder(trace/store USES query/trace)
add_folder(trace/redact USES query/trace/store)

# Each of the others is one translation unit, which takes a third of the time.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_folder(model/tables USES query/trace/redact)
add_folder(model/language USES query/model/tables LIBRARIES PkgConfig::GMP)
add_folder(model/cpp USES query/model/language)
add_folder(model/foreign USES query/model/language)
add_folder(model USES query/model/cpp query/model/foreign)
add_folder(model/live USES query/model)
add_folder(model/state USES query/model)
add_folder(model/predicate USES query/model/state)
add_folder(model/origin USES query/model/predicate)
add_folder(model/replay USES query/model/origin)
add_folder(format USES query/model/live query/model/origin)
add_folder(format/picture USES query/format)
add_folder(format/source USES query/format)
add_folder(command USES query/format query/model/predicate)
add_folder(governance USES query/trace/redact)
add_subdirectory(protection)
add_folder(experiment USES query/model query/protection)

# A command is listed here only if it uses more than query/command.
add_folder(commands/consent USES query/command query/governance)
add_folder(commands/verify USES query/command query/governance)
add_folder(commands/diff USES query/command)
add_folder(commands/doctor USES query/commands/diff query/format/picture query/format/source)
add_folder(commands/refocus USES query/commands/diff)
add_folder(commands/whatif USES query/commands/doctor query/commands/refocus query/experiment)
add_folder(commands/explain USES query/commands/whatif)
add_folder(commands/flow USES query/command)
add_folder(commands/history USES query/commands/flow)
add_folder(commands/why USES query/command query/format/source)
add_folder(commands/info USES query/command)
add_folder(commands/pin USES query/command)
add_folder(commands/unpin USES query/commands/pin)
add_folder(commands/export USES query/command query/format/picture)
add_folder(commands/view USES query/commands/doctor query/commands/info query/format/picture
           LIBRARIES embedded_page ZLIB::ZLIB)
file(GLOB commands RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS commands/*)
list(FILTER commands EXCLUDE REGEX "\\.")
foreach(command IN LISTS commands)
  string(REPLACE "/" "." target "query/${command}")
  if(NOT TARGET ${target})
    add_folder(${command} USES query/command)
  endif()
endforeach()
list(TRANSFORM commands PREPEND query/)
add_folder(commands USES ${commands})

add_folder(mcp USES query/command)
add_folder(mcp/actions USES query/governance query/mcp)
add_folder(dap USES query/commands/doctor query/model/replay)
add_folder(cli USES query/commands query/completion query/dap query/mcp/actions EXCEPT main.cc)

add_executable(sensorium cli/main.cc)
target_link_libraries(sensorium PRIVATE query.cli)
# Loading is half of a short query's time, and most of the symbols looked up are libstdc++'s.
target_link_options(sensorium PRIVATE LINKER:--as-needed -lstdc++)
set_target_properties(sensorium PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_BIN_DIR}")

# The files of the page that `view` writes go into the binary.
file(GLOB page_files CONFIGURE_DEPENDS commands/view/page/*)
add_custom_command(
  OUTPUT embedded_page.cc
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=embedded_page.cc
          -P "${CMAKE_CURRENT_SOURCE_DIR}/commands/view/embed.cmake"
  DEPENDS commands/view/embed.cmake ${page_files}
  VERBATIM)
add_library(embedded_page STATIC embedded_page.cc)
set_target_properties(embedded_page PROPERTIES UNITY_BUILD OFF)

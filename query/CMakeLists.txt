add_subdirectory(trace)

# The commands and their answers, for any front end.
add_library(sensorium_query STATIC
  analysis/activation.cc
  analysis/clues.cc
  analysis/diagnosis.cc
  analysis/failed_tests.cc
  analysis/harness.cc
  analysis/highlights.cc
  analysis/lead_up.cc
  analysis/passing_run.cc
  analysis/process.cc
  analysis/program_output.cc
  analysis/recording.cc
  analysis/scope.cc
  analysis/section.cc
  analysis/shapes.cc
  analysis/stack.cc
  analysis/survey.cc
  analysis/test_functions.cc
  analysis/tree_walk.cc
  commands/command.cc
  commands/doctor.cc
  commands/exceptions.cc
  commands/failures.cc
  commands/frame.cc
  commands/grep.cc
  commands/info.cc
  commands/parameter.cc
  commands/runs.cc
  commands/tree.cc
  lang/cpp.cc
  lang/cpp_error_values.cc
  lang/cpp_exceptions.cc
  lang/language.cc
  render/abridger.cc
  render/budgeted_page.cc
  render/doctor_text.cc
  render/exceptions_text.cc
  render/failure_words.cc
  render/failures_text.cc
  render/frame_text.cc
  render/grep_text.cc
  render/info_text.cc
  render/page.cc
  render/raises.cc
  render/rows.cc
  render/runs_text.cc
  render/tree_text.cc
  render/values.cc
  text/escape.cc
  text/words.cc)
target_link_libraries(sensorium_query PUBLIC sensorium_trace_reader absl::str_format absl::time)

add_executable(sensorium cli/arguments.cc cli/invocation_log.cc cli/main.cc)
target_link_libraries(sensorium PRIVATE sensorium_query CLI11::CLI11)
set_target_properties(sensorium PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_BIN_DIR}")

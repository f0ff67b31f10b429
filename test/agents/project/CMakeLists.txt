cmake_minimum_required(VERSION 3.20)
project(till CXX)
enable_testing()
add_executable(till till.cc)
add_test(NAME totals COMMAND till)

# A build that never ends, with a step that will not be stopped politely.
add_custom_target(stuck COMMAND bash -c "trap '' TERM; echo $$ > \"$STUCK_PID\"; exec sleep 600" VERBATIM)

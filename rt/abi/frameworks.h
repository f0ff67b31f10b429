// What Sensorium knows about each test framework, apart from its listener, which is one header in
// clang-plugin/listeners/. The plugin and the readers of a program's output go through this table,
// and name no framework themselves.
#pragma once

#include <string_view>

namespace sensorium::abi {

// How a failed check is worded, for redaction to find the values of a secret's name.
struct CheckReport {
  // In lower case, at least three characters, and part of every match.
  std::string_view clue;
  // RE2. The first group has the expressions and quoted values, and a second any bare values.
  const char* expression = nullptr;
};

// Macros are listed with spaces between them, and one that ends in `*` is a prefix.
struct Framework {
  // A file that expands one of `test_macros` gets the macro SENSORIUM_SAW_<name>. A listener that
  // needs the framework's library tests for it, since a file may include a header and not link it.
  std::string_view name;
  std::string_view test_macros = {};
  // As soon as one of `header_macros` is defined, `setting` is too.
  std::string_view header_macros = {};
  std::string_view setting = {};
  // A copy of the framework in a project is not traced. It is known by a POSIX expression for the
  // end of its files' paths, or by its namespace. A directory's name is not enough: one called
  // gtest or unity often holds the project's tests.
  std::string_view files = {};
  std::string_view own_namespace = {};
  CheckReport reports[4] = {};
  // RE2, for a number in its output that no two runs share. The groups are the text around it.
  const char* varying_number = nullptr;
};

inline constexpr Framework kFrameworks[] = {
    {.name = "BOOST_TEST",
     .test_macros = "BOOST_AUTO_TU_REGISTRAR BOOST_TEST_CASE* BOOST_CLASS_TEST_CASE BOOST_PARAM_*",
     .files = R"(boost/test/.*\.[hi]pp)",
     .reports = {{"has failed", R"(\bcheck (.*?) has failed(?: \[(.*)\])?)"}},
     .varying_number = R"((; testing time: )\d+(\w+))"},
    {.name = "CATCH",
     .test_macros = "INTERNAL_CATCH_TESTCASE* INTERNAL_CATCH_TEST_CASE* INTERNAL_CATCH_TEMPLATE_* "
                    "INTERNAL_CATCH_METHOD_AS_TEST_CASE INTERNAL_CATCH_REGISTER_TESTCASE",
     // Version 2 declares its listener interface only on request.
     .header_macros = "TWOBLUECUBES_*",
     .setting = "CATCH_CONFIG_EXTERNAL_INTERFACES",
     .files = R"(catch2/(.*/)?catch_[^/]*|catch2?(_amalgamated)?\.[ch]pp)",
     .own_namespace = "Catch",
     .reports =
         {{"expansion:",
           R"((\b[A-Z_]+\( .* \)(?:\s|\x1b\[[\d;]*m)+with expansion:(?:.*\n(?:\x1b\[[\d;]*m)*  )*.*))"}},
     .varying_number = R"(^(Randomness seeded to: )\d+())"},
    {.name = "CHECK", .reports = {{"assertion '", R"(Assertion '(.*' failed.*))"}}},
    {.name = "CMOCKA", .files = R"(cmocka(_private|_pbc)?\.[ch])"},
    {.name = "CPPUTEST",
     .test_macros = "TEST_GROUP_BASE",
     .files = R"((src|include)/CppUTest(Ext)?/[^/]*|Platforms/[^/]*/UtestPlatform\.cpp)",
     .varying_number = R"(( filtered out, |^(?:IGNORE_)?TEST\(.*\) - )\d+( ms))"},
    {.name = "DOCTEST",
     .files = R"(doctest(_fwd)?\.(h|cpp))",
     .own_namespace = "doctest",
     .reports =
         {{"values:",
           R"((?m)(\b[A-Z_]+\( .* \))(?: with values:|.* is NOT correct!\n.* values: .*?\() (.*?)(?: \)|$))"}}},
    {.name = "GTEST",
     .test_macros = "GTEST_TEST_ TEST_P TYPED_TEST TYPED_TEST_P",
     .files = R"(g(test|mock)/(internal/.*|g(test|mock)[^/]*\.(h|cc))|)"
              R"(google(test|mock)[^/]*/(src|include)/.*|)"
              R"((src/g(test|mock)[^/]*|g(test|mock)(-all|_main)?|gmock-gtest-all)\.(h|cc))",
     .reports = {{"equality of", R"(Expected equality of these values:((?:\n +.*)+))"},
                 {"value of:", R"(Value of: (.*(?:\n(?:Expected| +Actual): .*)+))"},
                 {"actual:", R"(Expected: (\(.*\), actual: .*))"},
                 {"evaluates to", R"(evaluates to false, where((?:\n.* evaluates to .*)+))"}},
     .varying_number = R"(^((?:\x1b\[[0-9;]*m)*\[[ A-Z=-]{10}\] .*\()\d+( ms(?: total)?\)))"},
    {.name = "QT_TEST",
     .reports = {{"expected", R"((\n +Actual +\(.*\n +Expected +\(.*))"},
                 {"baseline", R"((\n +Computed +\(.*\n +Baseline +\(.*))"},
                 {"right", R"((\n +Left +\(.*\n +Right +\(.*))"},
                 {"returned false", R"('(.*)' returned FALSE)"}},
     .varying_number = R"(^(Totals: .*, )\d+(ms))"},
    {.name = "UNITY",
     .test_macros = "TEST_PROTECT",
     .files = R"(unity(_internals|_fixture|_fixture_internals|_memory)?\.[ch])"},
};

}  // namespace sensorium::abi

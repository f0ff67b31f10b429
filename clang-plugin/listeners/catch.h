/* Reports the cases, failures and verdicts of Catch 1.3 and later and of Catch2 2 and 3, and
   applies --case. A case is one task with all its sections. */
#pragma clang system_header

#if !defined(__cplusplus) || defined(CATCH_CONFIG_DISABLE)
#elif defined(TWOBLUECUBES_CATCH_REPORTER_MULTI_HPP_INCLUDED) && defined(CATCH_NULL)
// It has listeners only in the file that holds its implementation, which may be C++98.
#define SENSORIUM_CATCH_VERSION 1
#elif defined(SENSORIUM_SAW_CATCH) && defined(CATCH_TEST_REGISTRY_HPP_INCLUDED)
#define SENSORIUM_CATCH_VERSION 3
#ifndef CATCH_AMALGAMATED_HPP_INCLUDED
#include <catch2/catch_config.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/catch_test_spec.hpp>
#include <catch2/interfaces/catch_interfaces_config.hpp>
#include <catch2/interfaces/catch_interfaces_registry_hub.hpp>
#include <catch2/interfaces/catch_interfaces_tag_alias_registry.hpp>
#include <catch2/internal/catch_sharding.hpp>
#include <catch2/internal/catch_test_case_registry_impl.hpp>
#include <catch2/internal/catch_test_spec_parser.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif
#elif (defined(SENSORIUM_SAW_CATCH) || defined(CATCH_IMPL)) && defined(CATCH_REGISTER_LISTENER) && \
    !defined(CATCH_NULL)
#define SENSORIUM_CATCH_VERSION 2
#endif

#ifdef SENSORIUM_CATCH_VERSION
#include "runtime.h"

#include <algorithm>

namespace __sensorium {
namespace {

#if SENSORIUM_CATCH_VERSION == 3
typedef ::Catch::EventListenerBase CatchListenerBase;
typedef ::Catch::IConfig const *CatchListenerConfig;
const ::Catch::TestCaseInfo &infoOf(const ::Catch::TestCaseHandle &Test) {
  return Test.getTestCaseInfo();
}
#else
typedef ::Catch::TestEventListenerBase CatchListenerBase;
typedef ::Catch::ReporterConfig const &CatchListenerConfig;
const ::Catch::TestCase &infoOf(const ::Catch::TestCase &Test) { return Test; }
#endif

#if SENSORIUM_CATCH_VERSION == 3
// An explicit instantiation may name a private member, so this one hands out the settings.
struct SettingsKey {};
typedef ::Catch::Config ConfigClass;
typedef ::Catch::ConfigData ConfigClass::*SettingsMember;
template <SettingsMember Member> struct Settings {
  friend SettingsMember settings(SettingsKey) { return Member; }
};
SettingsMember settings(SettingsKey);
template struct Settings<&::Catch::Config::m_data>;

// Tests are dealt into shards after they are filtered, so a narrower filter would move the case.
void takeShard(const ::Catch::IConfig &Config, ::std::vector<std::string> &Names) {
  Names = ::Catch::createShard(Names, Config.shardCount(), Config.shardIndex());
  ::Catch::ConfigData &Data =
      const_cast<Catch::Config &>(static_cast<const ::Catch::Config &>(Config)).*
      settings(SettingsKey());
  Data.shardCount = 1;
  Data.shardIndex = 0;
}
#elif SENSORIUM_CATCH_VERSION == 2
void takeShard(const ::Catch::IConfig &, ::std::vector<std::string> &) {}
#endif

#if SENSORIUM_CATCH_VERSION == 1
// Its filters cannot spell every name, so the other tests are taken off the list.
void narrowFilter(const ::Catch::IConfig &Config, const ::std::string &Selected) {
  typedef ::std::vector<Catch::TestCase> TestList;
  TestList &Tests = const_cast<TestList &>(::Catch::getAllTestCasesSorted(Config));
  TestList Chosen;
  for (TestList::iterator Test = Tests.begin(); Test != Tests.end(); ++Test)
    if (Test->name == Selected &&
        (Config.testSpec().hasFilters() ? Config.testSpec().matches(*Test) : !Test->isHidden()))
      Chosen.push_back(*Test);
  __sensorium_case_sought(!Chosen.empty());
  if (Chosen.empty())
    const_cast<Catch::TestSpec &>(Config.testSpec()) =
        ::Catch::TestSpecParser(::Catch::ITagAliasRegistry::get()).parse("~*").testSpec();
  else
    Tests.swap(Chosen);
}
#else
bool wouldRun(const ::Catch::IConfig &Config, const ::std::string &Selected) {
  ::std::vector<std::string> Names;
  for (const auto &Test : ::Catch::getAllTestCasesSorted(Config))
    if (Config.testSpec().hasFilters() ? Config.testSpec().matches(infoOf(Test))
                                       : !infoOf(Test).isHidden())
      Names.push_back(infoOf(Test).name);
  takeShard(Config, Names);
  return ::std::find(Names.begin(), Names.end(), Selected) != Names.end();
}

// Listeners are made before the filter is applied, so it can still be replaced.
void narrowFilter(const ::Catch::IConfig &Config, const ::std::string &Selected) {
  const bool IsFound = wouldRun(Config, Selected);
  __sensorium_case_sought(IsFound);
  ::std::string Filter = IsFound ? "" : "~*";
  for (const char Letter : IsFound ? Selected : ::std::string())
    Filter.append(::std::string("\\,[]~\"").find(Letter) == ::std::string::npos ? 0 : 1, '\\') +=
        Letter;
  const_cast<Catch::TestSpec &>(Config.testSpec()) =
      ::Catch::TestSpecParser(::Catch::ITagAliasRegistry::get()).parse(Filter).testSpec();
}
#endif

class CatchListener : public CatchListenerBase {
public:
  explicit CatchListener(CatchListenerConfig Config) : CatchListenerBase(Config) {
    if (const char *Selected = __sensorium_selected_case())
      narrowFilter(*m_config, Selected);
  }

  void testCaseStarting(const ::Catch::TestCaseInfo &Test) override {
    CatchListenerBase::testCaseStarting(Test);
    __sensorium_case_begin(Test.name.c_str(), ::std::string(Test.lineInfo.file).c_str(),
                           static_cast<int>(Test.lineInfo.line));
  }

#if SENSORIUM_CATCH_VERSION == 3
  void assertionEnded(const ::Catch::AssertionStats &Stats) override {
    report(Stats.assertionResult);
  }
#else
  bool assertionEnded(const ::Catch::AssertionStats &Stats) override {
    report(Stats.assertionResult);
    return true;
  }
#endif

  void testCaseEnded(const ::Catch::TestCaseStats &Stats) override {
    const ::Catch::Counts &Cases = Stats.totals.testCases;
    __sensorium_case_end(Cases.failed > 0                       ? __sensorium_failed
                         : Cases.passed + Cases.failedButOk > 0 ? __sensorium_passed
                                                                : __sensorium_skipped);
    CatchListenerBase::testCaseEnded(Stats);
  }

private:
  // Catch2 keeps the expansion, so the program's operator<< runs no more often than without this.
  static void report(const ::Catch::AssertionResult &Result) {
    if (Result.isOk())
      return;
    ::std::string Text = Result.hasExpression() ? Result.getExpressionInMacro() : ::std::string();
    if (Result.hasExpandedExpression())
      Text += " with expansion: " + Result.getExpandedExpression();
    if (Result.hasMessage())
      (Text += Text.empty() ? "" : ": ") += static_cast<std::string>(Result.getMessage());
    __sensorium_case_fail(::std::string(Result.getSourceInfo().file).c_str(),
                          static_cast<int>(Result.getSourceInfo().line), Text.c_str());
  }
};

__attribute__((constructor)) void listenToCatch() {
  if (!__sensorium_claim(&::Catch::getMutableRegistryHub()))
    return;
#if SENSORIUM_CATCH_VERSION == 3
  ::Catch::ListenerRegistrar<CatchListener>("sensorium");
#else
  ::Catch::ListenerRegistrar<CatchListener>();
#endif
}

} // namespace
} // namespace __sensorium
#endif

/* Reports Boost.Test's cases, failures and verdicts, and applies --case.

   An observer hears that a check failed, but neither where nor why. A log formatter of our own
   would hear both, and would run the program's operator<< a second time. So the call that reports a
   check is hooked for the place, and the text is copied from the log as Boost.Test writes it. */
#pragma clang system_header

#if defined(BOOST_TEST_UNIT_TEST_SUITE_HPP_071894GER) ||                                           \
    defined(BOOST_TEST_TOOLS_DETAIL_FWD_HPP_012705GER)
#include "runtime.h"

#include <boost/test/tools/assertion_result.hpp>
#include <boost/test/tools/detail/fwd.hpp>
#include <boost/version.hpp>

// A file with checks and no test has only the hook, which needs nothing of the library.
typedef void __sensorium_boost_hook(::boost::unit_test::const_string File, ::std::size_t Line);
SENSORIUM_SHARED __sensorium_boost_hook *__sensorium_boost_check_fails;

SENSORIUM_BEFORE(
    _ZN5boost10test_tools9tt_detail16report_assertionERKNS0_16assertion_resultERKNS_9unit_test12lazy_ostreamENS5_13basic_cstringIKcEEmNS1_10tool_levelENS1_10check_typeEmz,
    (const ::boost::test_tools::assertion_result &Result, const void * /*Description*/,
     ::boost::unit_test::const_string File, ::std::size_t Line,
     ::boost::test_tools::tt_detail::tool_level Level)) {
  if (!Result && Level != ::boost::test_tools::tt_detail::WARN && __sensorium_boost_check_fails)
    __sensorium_boost_check_fails(File, Line);
}

#ifdef SENSORIUM_SAW_BOOST_TEST
#include <boost/test/execution_monitor.hpp>
#include <boost/test/framework.hpp>
#include <boost/test/results_collector.hpp>
#include <boost/test/tree/observer.hpp>
#include <boost/test/tree/test_unit.hpp>
#include <boost/test/tree/traverse.hpp>
#include <boost/test/tree/visitor.hpp>
#include <boost/test/unit_test_log.hpp>

#include <iostream>
#include <set>
#include <string>

namespace __sensorium {
namespace {
namespace with_boost {

namespace test = ::boost::unit_test;

// As --run_test takes it: without the master suite.
::std::string nameOf(const test::test_unit &Unit) {
  const test::test_unit &Parent = test::framework::get(Unit.p_parent_id, test::TUT_ANY);
  return Parent.p_parent_id == test::INV_TEST_UNIT_ID ? Unit.p_name.get()
                                                      : nameOf(Parent) + "/" + Unit.p_name.get();
}

class CaseList : public test::test_tree_visitor {
public:
  explicit CaseList(test::test_unit_id Root) { test::traverse_test_tree(Root, *this); }
  void visit(const test::test_case &Case) { Cases.insert(Case.p_id); }
  ::std::set<test::test_unit_id> Cases;
};

// Boost.Test skips a case unless those that it depends on have passed.
void addWithDependencies(test::test_unit_id Case, ::std::set<test::test_unit_id> &Needed) {
  if (!Needed.insert(Case).second)
    return;
  for (test::test_unit_id Id = Case; Id != test::INV_TEST_UNIT_ID;) {
    const test::test_unit &Unit = test::framework::get(Id, test::TUT_ANY);
    for (::std::size_t Index = 0; Index < Unit.p_dependencies.get().size(); ++Index) {
      const CaseList Others(Unit.p_dependencies.get()[Index]);
      for (auto Other = Others.Cases.begin(); Other != Others.Cases.end(); ++Other)
        addWithDependencies(*Other, Needed);
    }
    Id = Unit.p_parent_id;
  }
}

void disableAllBut(const test::test_unit &Root, const char *Selected) {
  const CaseList Enabled(Root.p_id);
  ::std::set<test::test_unit_id> Needed;
  for (auto Case = Enabled.Cases.begin(); Case != Enabled.Cases.end(); ++Case)
    if (nameOf(test::framework::get(*Case, test::TUT_ANY)) == Selected)
      addWithDependencies(*Case, Needed);
  for (auto Case = Enabled.Cases.begin(); Case != Enabled.Cases.end(); ++Case)
    if (Needed.count(*Case) == 0)
      test::framework::get(*Case, test::TUT_ANY).p_run_status.value = test::test_unit::RS_DISABLED;
  __sensorium_case_sought(!Needed.empty());
}

// Stands between a stream and its buffer, and keeps what passes.
class StreamCopier : public ::std::streambuf {
public:
  StreamCopier() : Stream(0), Original(0) {}

  void start(::std::ostream *Given) {
    if (Stream || !Given || !Given->good())
      return;
    Stream = Given;
    Original = Stream->rdbuf(this);
  }

  ::std::string finish() {
    if (Stream) {
      const ::std::ios::iostate State = Stream->rdstate();
      Stream->rdbuf(Original);
      Stream->clear(State);
    }
    Stream = 0;
    ::std::string Copied;
    Copied.swap(Text);
    return Copied;
  }

private:
  int_type overflow(int_type Letter) {
    if (Letter == traits_type::eof())
      return 0;
    Text += traits_type::to_char_type(Letter);
    return Original->sputc(traits_type::to_char_type(Letter));
  }
  ::std::streamsize xsputn(const char *Letters, ::std::streamsize Count) {
    Text.append(Letters, static_cast<std::size_t>(Count));
    return Original->sputn(Letters, Count);
  }
  int sync() { return Original->pubsync(); }

  ::std::ostream *Stream;
  ::std::streambuf *Original;
  ::std::string Text;
};

// An entry is `FILE(LINE): error: in "CASE": MESSAGE`, perhaps in colour, or else XML.
::std::string messageIn(const ::std::string &Entry) {
  const ::std::size_t None = ::std::string::npos;
  const ::std::size_t Data = Entry.find("<![CDATA[");
  const ::std::size_t Case = Entry.find("\": ", Entry.find("error: in \""));
  if (Data < Case)
    return Entry.substr(Data + 9, Entry.find("]]>", Data) - Data - 9);
  if (Case == None)
    return "a check has failed";
  const ::std::string Message = Entry.substr(Case + 3, Entry.find("\033[", Case) - Case - 3);
  return Message.substr(0, Message.find_last_not_of('\n') + 1);
}

class BoostListener : public test::test_observer {
public:
  BoostListener() : Line(0), Depth(0) {}

  void checkFails(test::const_string GivenFile, ::std::size_t GivenLine) {
    File.assign(GivenFile.begin(), GivenFile.size());
    Line = static_cast<int>(GivenLine);
#if BOOST_VERSION >= 106700
    Log.start(test::unit_test_log.get_stream(test::OF_CLF));
#else
    Log.start(&::std::cout);
#endif
  }

private:
  // After the observer of the set-up, which has no verdict until it has been started.
  int priority() { return 1; }

  void test_unit_start(const test::test_unit &Unit) {
    if (Unit.p_type == test::TUT_CASE) {
      if (Depth++ == 0)
        __sensorium_case_begin(
            nameOf(Unit).c_str(),
            ::std::string(Unit.p_file_name.begin(), Unit.p_file_name.size()).c_str(),
            static_cast<int>(Unit.p_line_num));
    } else if (Unit.p_parent_id == test::INV_TEST_UNIT_ID && __sensorium_selected_case()) {
      disableAllBut(Unit, __sensorium_selected_case());
    }
  }

  void assertion_result(test::assertion_result Result) {
    if (Result != test::AR_FAILED)
      return;
    const ::std::string Text = messageIn(Log.finish());
    if (File.empty())
      __sensorium_case_fail_here(Text.c_str());
    else
      __sensorium_case_fail(File.c_str(), Line, Text.c_str());
    File.clear();
  }

  // A crash is recorded where it happens.
  void exception_caught(const ::boost::execution_exception &Caught) {
    Log.finish();
    if (Caught.code() != ::boost::execution_exception::system_error &&
        Caught.code() != ::boost::execution_exception::system_fatal_error)
      __sensorium_case_fail(0, 0,
                            ::std::string(Caught.what().begin(), Caught.what().size()).c_str());
  }

  void test_unit_finish(const test::test_unit &Unit, unsigned long /*Elapsed*/) {
    Log.finish();
    if (Unit.p_type == test::TUT_CASE && --Depth == 0)
      __sensorium_case_end(test::results_collector.results(Unit.p_id).passed()
                               ? __sensorium_passed
                               : __sensorium_failed);
  }

  StreamCopier Log;
  ::std::string File;
  int Line;
  int Depth; // A case may run others.
};

BoostListener *Listener;

void checkFails(test::const_string File, ::std::size_t Line) {
  if (test::framework::test_in_progress())
    Listener->checkFails(File, Line);
}

__attribute__((constructor)) void listenToBoostTest() {
  if (!__sensorium_claim(&__sensorium_boost_check_fails))
    return;
  Listener = new BoostListener;
  test::framework::register_observer(*Listener);
  __sensorium_boost_check_fails = checkFails;
}

} // namespace with_boost
} // namespace
} // namespace __sensorium
#endif
#endif

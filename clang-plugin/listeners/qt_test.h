/* Reports Qt Test's cases, failures and verdicts. A case is a test function, or one row of its
   data.

   Qt Test has loggers, but only in its private headers, which few machines have. So this file has a
   class with the same virtual functions, and reaches the private functions by their symbols. These
   are weak: with a Qt that lacks one there is no logger. The numbers for the kinds of incident
   change between versions, so Qt's counts tell what has happened. */
#pragma clang system_header

#if defined(QTESTCASE_H) && !defined(QT_NAMESPACE) && QT_VERSION >= 0x050c00 &&                    \
    QT_VERSION < 0x070000
#include "runtime.h"

#include <QtCore/qbytearray.h>
#include <QtCore/qobject.h>
#include <QtCore/qstringlist.h>

#include <vector>

namespace __sensorium {
namespace with_qt {

#pragma GCC visibility push(default)
__attribute__((weak)) void
addLogger(void *Logger) __asm__("_ZN8QTestLog9addLoggerEP19QAbstractTestLogger");
__attribute__((weak)) void addOwnedLogger(void **Logger) __asm__(
    "_ZN8QTestLog9addLoggerESt10unique_ptrI19QAbstractTestLoggerSt14default_deleteIS1_EE");
__attribute__((weak)) int failCount() __asm__("_ZN8QTestLog9failCountEv");
__attribute__((weak)) int passCount() __asm__("_ZN8QTestLog9passCountEv");
__attribute__((weak)) int skipCount() __asm__("_ZN8QTestLog9skipCountEv");
#pragma GCC visibility pop

namespace {

class Logger {
public:
  virtual ~Logger() {}
  virtual void startLogging() {}
  virtual void stopLogging() {}

  // A function with data has no case until its first row.
  virtual void enterTestFunction(const char *Name) {
    char Signature[512];
    __sensorium_format(Signature, sizeof Signature, "%s_data()", Name);
    if (::QTest::testObject()->metaObject()->indexOfMethod(Signature) < 0 ||
        __sensorium_is_same_text(Name, "initTestCase"))
      beginCase();
    EarlierFailures = failCount();
  }

  virtual void leaveTestFunction() { endCase(); }

  virtual void enterTestData(void * /*Row*/) {
    endCase();
    beginCase();
  }

  virtual void addIncident(int /*Kind*/, const char *Text, const char *File, int Line) {
    if (failCount() == EarlierFailures)
      return;
    const int Before = EarlierFailures;
    if (!IsRunning)
      beginCase();
    EarlierFailures = Before;
    __sensorium_case_fail(File, Line, Text);
  }

  // Benchmarks and messages, of which later versions have more kinds.
  virtual bool ignore1() { return true; }
  virtual bool ignore2() { return true; }
  virtual bool ignore3() { return true; }
  virtual bool ignore4() { return true; }
  virtual bool ignore5() { return true; }
  virtual bool ignore6() { return true; }
  virtual bool ignore7() { return true; }
  virtual bool ignore8() { return true; }

private:
  void beginCase() {
    char Name[1024];
    const char *Row = ::QTest::currentDataTag();
    __sensorium_format(Name, sizeof Name, Row ? "%s::%s(%s)" : "%s::%s",
                       ::QTest::testObject()->metaObject()->className(),
                       ::QTest::currentTestFunction(), Row);
    EarlierFailures = failCount();
    EarlierPasses = passCount();
    EarlierSkips = skipCount();
    IsRunning = true;
    __sensorium_case_begin(Name, nullptr, 0);
  }

  void endCase() {
    if (IsRunning)
      __sensorium_case_end(failCount() != EarlierFailures ? __sensorium_failed
                           : skipCount() != EarlierSkips && passCount() == EarlierPasses
                               ? __sensorium_skipped
                               : __sensorium_passed);
    IsRunning = false;
  }

  void *Stream = nullptr; // Qt reads its loggers' first member.
  bool IsRunning = false;
  int EarlierFailures = 0;
  int EarlierPasses = 0;
  int EarlierSkips = 0;
};

} // namespace
} // namespace with_qt
} // namespace __sensorium

// QTest::qRun(). Qt deletes the logger after each run.
SENSORIUM_BEFORE(_ZN5QTest4qRunEv, ()) {
  using namespace ::__sensorium::with_qt;
  if (!failCount || !passCount || !skipCount || (!addLogger && !addOwnedLogger) ||
      !__sensorium_listen())
    return;
  void *Added = new Logger;
  addLogger ? addLogger(Added) : addOwnedLogger(&Added);
}

// QTest::qExec() is these three. A logger that came before the first would displace Qt's own.
SENSORIUM_LISTENER int __sensorium_qt_execute(::QObject *Tests, int Count, char **Arguments) {
  ::QTest::qInit(Tests, Count, Arguments);
  const int Result = ::QTest::qRun();
  ::QTest::qCleanup();
  return Result;
}

SENSORIUM_AROUND(int, _ZN5QTest5qExecEP7QObjectiPPc, ::QObject *Tests, int Count,
                 char **Arguments) {
  return (__sensorium_listen() ? __sensorium_qt_execute : Real)(Tests, Count, Arguments);
}

#if QT_VERSION >= 0x060000
SENSORIUM_AROUND(int, _ZN5QTest5qExecEP7QObjectRK5QListI7QStringE, ::QObject *Tests,
                 const ::QStringList &Words) {
#else
SENSORIUM_AROUND(int, _ZN5QTest5qExecEP7QObjectRK11QStringList, ::QObject *Tests,
                 const ::QStringList &Words) {
#endif
  if (!__sensorium_listen())
    return Real(Tests, Words);
  ::std::vector<::QByteArray> Bytes(Words.size());
  ::std::vector<char *> Arguments(Words.size() + 1);
  for (int Index = 0; Index < Words.size(); ++Index)
    Arguments[Index] = (Bytes[Index] = Words[Index].toLocal8Bit()).data();
  return __sensorium_qt_execute(Tests, static_cast<int>(Words.size()), Arguments.data());
}
#endif

// A case of Qt Test is a test function or a row of its data, in Qt 5 and in Qt 6.
#include <QTest>

int half(int n) { return n / 2; }

class Halves : public QObject {
  Q_OBJECT
 private slots:
  void init() { half(0); }
  void even() { QCOMPARE(half(4), 2); }
  void rows_data() {
    QTest::addColumn<int>("n");
    QTest::newRow("seven") << 7;
    QTest::newRow("eight") << 8;
  }
  void rows() {
    QFETCH(int, n);
    QCOMPARE(half(n), 4);  // @rows
  }
  void later() { QSKIP("not yet"); }
  void tolerated() {
    QEXPECT_FAIL("", "known", Continue);
    QVERIFY(half(9) == 5);
  }
};

int main(int argc, char** argv) {
  Halves tests;
  return argc > 1 ? QTest::qExec(&tests, QStringList{"app", argv[1]}) : QTest::qExec(&tests);
}

#include "qt_cases.moc"

// cmake: set(QT_NO_CREATE_VERSIONLESS_TARGETS ON)
// cmake: find_package(Qt5 REQUIRED COMPONENTS Test)
// cmake: find_package(Qt6 REQUIRED COMPONENTS Test)
// cmake: add_executable(app5 EXCLUDE_FROM_ALL qt_cases.cc)
// cmake: set_target_properties(app app5 PROPERTIES AUTOMOC ON)
// cmake: target_link_libraries(app PRIVATE Qt6::Test)
// cmake: target_link_libraries(app5 PRIVATE Qt5::Test)
// $ for app in app app5; do cmake-sensorium run $app; sensorium info last; done
// 2x Totals: 5 passed, 1 failed, 1 skipped
// 2x tasks: 7  failed 1  passed 5  skipped 1$
// 2x Halves::rows\(seven\).*FAILED
// 2x qt_cases.cc:@rows.*Compared values are not the same
// $ cmake-sensorium run app -- rows; sensorium doctor
// + Totals: 3 passed, 1 failed
// + FAILED Halves::rows\(seven\)
// + \| +Actual +\(half\(n\)\): 3
// + half\(n=7\) -> 3

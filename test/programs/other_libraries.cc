// Eigen, Qt 5 and 6, and libstdc++'s old strings show their content.
#define _GLIBCXX_USE_CXX11_ABI 0
#include <Eigen/Core>
#include <string>

template <typename T>
void see(const T& value) {
  (void)value;
}

int main() {
  see(std::string("old\0one", 7));
  see(Eigen::Vector3d(1, 2, 3));
  see(Eigen::VectorXi::LinSpaced(2, 4, 5).eval());
  Eigen::MatrixXi matrix(2, 2);
  matrix << 1, 2, 3, 4;
  see(matrix);
  see(Eigen::Map<Eigen::Matrix<int, 1, Eigen::Dynamic>>(matrix.data(), 3));
  see<Eigen::MatrixBase<Eigen::Vector2i>>(Eigen::Vector2i(8, 9));
}

// cmake: find_package(Eigen3 REQUIRED NO_MODULE)
// cmake: target_link_libraries(app PRIVATE Eigen3::Eigen)
// cmake: set(QT_NO_CREATE_VERSIONLESS_TARGETS ON)
// cmake: foreach(qt Qt5 Qt6)
// cmake:   find_package(${qt} REQUIRED COMPONENTS Core)
// cmake:   add_executable(${qt}app EXCLUDE_FROM_ALL qt.cc)
// cmake:   target_link_libraries(${qt}app PRIVATE ${qt}::Core)
// cmake: endforeach()
// $ cmake-sensorium run app && for n in $(seq 6); do sensorium frame last --fn see --nth $n; done | grep ^args
// + value="old\\(0|x00)one"$
// + value=Eigen::Matrix<double, 3, 1.*>\[3\]=\[1.0, 2.0, 3.0\]$
// + \[2\]=\[4, 5\]$
// + \[4\]=\[1, 3, 2, 4\]$
// + value=Eigen::Map<.*\[3\]=\[1, 3, 2\]$
// + \[2\]=\[8, 9\]$
// $ for qt in Qt5 Qt6; do cmake-sensorium run ${qt}app && for n in $(seq 10); do sensorium frame last --fn see --nth $n; done; done | grep ^args
// 2x value="grüß"$
// 2x value=""$
// 2x value="a\\(0|x00)b"$
// 2x value="window"$
// 2x <double>\[2\]=\[1.5, 2.5\]$
// 2x value=QList<int>\[2\]=\[2, 3\]$
// 2x value=QList<Wide>\[1\]=\[Wide\{a=4, b=5\}\]$
// 2x \[2\]=\["x", "y"\]$
// 2x value=QMap<QString, int>\[3\]=\{"a": 1, "b": 2, "c": 3\}$
// 2x value=QMap<QString, int>\[0\]=\{\}$

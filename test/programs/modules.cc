// A module's functions are recorded wherever they are compiled: inline ones and templates in the
// files that import them.
import tax;

int main() { return Gross(100) + Twice(1) + Half(4) + Till{3}.Count(); }

// variants: O0 O2 other-clang
// cmake: add_library(tax STATIC tax.cppm)
// cmake: set_source_files_properties(tax.cppm PROPERTIES LANGUAGE CXX)
// cmake: target_compile_options(tax PRIVATE -xc++-module -fmodule-output=tax.pcm)
// cmake: target_compile_options(app PRIVATE -fmodule-file=tax=tax.pcm)
// cmake: add_custom_target(interface DEPENDS tax)
// cmake: add_dependencies(app interface)
// cmake: target_link_libraries(app tax)
// record: --focus Gross --focus Twice
// exit 127
// $ sensorium tree last
// + Gross\(net=100\) -> 120
// + Rate\(\) -> 20
// + Twice\(n=1\) -> 2
// + One\(\) -> 1
// + Half<int>\(n=4\) -> 2
// + Till::Count\(.*\) -> 3
// $ sensorium grep last = --kind LINE
// + extra=20
// + doubled=2

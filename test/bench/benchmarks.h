// The parts of the benchmark. docs/performance.md gives each one's method.
#pragma once

#include <filesystem>

namespace sensorium::bench {

void MeasureCauses();
void MeasureEvents();
void MeasurePage();
void MeasureQueries();
void MeasureRefocus();
void MeasureSteps();
// GoogleTest and its samples, from Debian's sources.
void MeasureOwnSuite();
// Only reads the tree: it builds the same project afresh, with the same options.
void MeasureSuite(const std::filesystem::path& build_tree);

}  // namespace sensorium::bench

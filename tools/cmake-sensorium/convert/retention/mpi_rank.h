// A process's rank in an MPI job, as its launcher's variables tell it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "absl/strings/numbers.h"

namespace sensorium::convert {

inline std::optional<uint32_t> MpiRankIn(const std::map<std::string, std::string>& environment) {
  // Open MPI's; then the process managers', for MPICH, Intel MPI and Slurm.
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}) {
    const auto found = environment.find(name);
    if (uint32_t rank = 0; found != environment.end() && absl::SimpleAtoi(found->second, &rank))
      return rank;
  }
  return std::nullopt;
}

}  // namespace sensorium::convert

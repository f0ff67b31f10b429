// Finds a class's plan from its type_info. The plan may be in the table of any module that has had
// a call, since the module that holds a base pointer seldom knows the derived class.
#pragma once

#include <cstdint>

#include "rt/abi/plan.h"
#include "rt/abi/probes.h"
#include "rt/memory_reader.h"

namespace sensorium::rt {

struct FoundClass {
  const abi::Module* module = nullptr;
  const abi::Class* plan = nullptr;  // Null if it is not known.
  uint32_t hash = 0;  // As Type::class_hash, also without a plan. 0 if it has no name.
};

// The module's table is in the spool.
void NoteClasses(const abi::Module& module);
// For a forked child, whose spool has no tables yet.
void ForgetClasses();

// `type_info` may be any number at all.
FoundClass FindClass(MemoryReader& memory, uint64_t type_info);

}  // namespace sensorium::rt

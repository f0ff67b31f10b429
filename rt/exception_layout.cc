#include "rt/exception_layout.h"

#include <initializer_list>

#include "rt/classes.h"
#include "rt/system.h"

#pragma GCC visibility push(default)
extern "C" {
__attribute__((weak)) void* const* ExceptionGlobals() __asm__("__cxa_get_globals");
__attribute__((weak)) void RuntimeErrorWhat() __asm__("_ZNKSt13runtime_error4whatEv");
__attribute__((weak)) void LogicErrorWhat() __asm__("_ZNKSt11logic_error4whatEv");
}
#pragma GCC visibility pop

namespace sensorium::rt {
namespace {

constexpr uint64_t kGnuClass = 0x474e5543432b2b;   // "GNUCC++"
constexpr uint64_t kLlvmClass = 0x434c4e47432b2b;  // "CLNGC++"
constexpr int kUnwinderObjectSize = 32;

struct TypeInfo {
  const TypeInfo* const* vtable;
  const char* name;
};
struct SingleBaseTypeInfo : TypeInfo {
  const TypeInfo* base;
};
struct BaseEntry {
  const TypeInfo* type;
  int64_t offset_and_flags;
};
struct MultipleBaseTypeInfo : TypeInfo {
  uint32_t flags;
  uint32_t base_count;
};

bool IsCxxClass(uint64_t exception_class) {
  return exception_class >> 8 == kGnuClass || exception_class >> 8 == kLlvmClass;
}

// Where the text of this type at `address` starts, or 0. Each kind that a Class has ends at a NUL.
uint64_t TextAt(MemoryReader& memory, const char* table, abi::TableRef ref, uint64_t address) {
  const auto& type = *reinterpret_cast<const abi::Type*>(table + ref);
  if (type.kind == abi::TypeKind::kCharArray) return address;
  uint64_t word = 0;
  if (!memory.Word(address + type.first_at, word) || word == 0) return 0;
  if (type.kind == abi::TypeKind::kPointer) return TextAt(memory, table, type.element, word);
  if (type.kind != abi::TypeKind::kLibcxxString) return word;
  if ((word & 1) == 0) return address + 1;
  return memory.Word(address + 16, word) ? word : 0;
}

// A base's literal is not the message if the class that was thrown has a what() of its own.
Message PlannedMessage(MemoryReader& memory, uint64_t object, const TypeInfo& type, bool is_base) {
  const FoundClass found = FindClass(memory, Address(&type));
  if (found.plan == nullptr) return {};
  const char* const table = found.module->table();
  if (found.plan->fixed_message != 0)
    return {is_base ? 0 : Address(table + found.plan->fixed_message)};
  if (found.plan->message == 0) return {};
  return {TextAt(memory, table, found.plan->message, object + found.plan->message_at),
          found.plan->is_whole && !is_base};
}

struct MessageSearch {
  MemoryReader& memory;
  const TypeInfo& thrown;

  Message InErrorBase(uint64_t object, void (*standard_what)()) const {
    constexpr int kWhatSlot = 16;
    uint64_t vtable = 0;
    uint64_t what = 0;
    uint64_t message = 0;
    if (!memory.Word(object, vtable) || !memory.Word(vtable + kWhatSlot, what) ||
        !memory.Word(object + 8, message)) {
      return {};
    }
    const bool overridden =
        standard_what != nullptr && what != reinterpret_cast<uint64_t>(standard_what);
    // A class that makes its own text often leaves its base's empty.
    uint64_t first = 0;
    return {overridden && memory.Number(message, 1, first) && first == 0 ? 0 : message,
            !overridden};
  }

  Message In(uint64_t object, const TypeInfo& type) const {
    if (Equal(type.name, "St13runtime_error")) return InErrorBase(object, RuntimeErrorWhat);
    if (Equal(type.name, "St11logic_error")) return InErrorBase(object, LogicErrorWhat);
    const Message planned = PlannedMessage(memory, object, type, &type != &thrown);
    if (planned.address != 0) return planned;
    const TypeInfo* own_type = type.vtable[-1];
    if (own_type == nullptr) return {};
    // libstdc++ throws stream failures with a type_info class of its own, derived from this one.
    if (Equal(own_type->name, "N10__cxxabiv120__si_class_type_infoE") ||
        Equal(own_type->name, "St19__iosfail_type_info")) {
      return In(object, *static_cast<const SingleBaseTypeInfo&>(type).base);
    }
    if (!Equal(own_type->name, "N10__cxxabiv121__vmi_class_type_infoE")) return {};
    const auto& multiple = static_cast<const MultipleBaseTypeInfo&>(type);
    const auto* bases = reinterpret_cast<const BaseEntry*>(&multiple + 1);
    for (uint32_t index = 0; index < multiple.base_count; ++index) {
      if (const Message found = InBase(object, bases[index]); found.address != 0) return found;
    }
    return {};
  }

  Message InBase(uint64_t object, const BaseEntry& base) const {
    uint64_t offset = base.offset_and_flags >> 8;
    const bool is_virtual = (base.offset_and_flags & 1) != 0;
    uint64_t vtable = 0;
    if (is_virtual && !(memory.Word(object, vtable) && memory.Word(vtable + offset, offset))) {
      return {};
    }
    return In(object + offset, *base.type);
  }
};

}  // namespace

char* ThrownObject(const void* unwinder_object) {
  const uint64_t exception_class = *static_cast<const uint64_t*>(unwinder_object);
  if (!IsCxxClass(exception_class)) return nullptr;
  const uint64_t address = Address(unwinder_object);
  if ((exception_class & 0xff) == 0) return Pointer<char>(address + kUnwinderObjectSize);
  // From rethrow_exception: a header of its own that points at the object.
  return *Pointer<char*>(address - (exception_class >> 8 == kGnuClass ? 80 : 88));
}

const void* UnwinderObjectOf(const char* thrown) { return thrown - kUnwinderObjectSize; }

const void* TypeOf(const char* thrown) { return *reinterpret_cast<void* const*>(thrown - 112); }

uint32_t& SerialOf(char* thrown) { return *reinterpret_cast<uint32_t*>(thrown - 124); }

// Where one library keeps its count, the other has zeros.
uint32_t ReferencesTo(const char* thrown) {
  return *reinterpret_cast<const volatile uint32_t*>(thrown - 128) +
         *reinterpret_cast<const volatile uint32_t*>(thrown - 120);
}

char* CurrentThrownObject(MemoryReader& memory) {
  const uint64_t header = ExceptionGlobals == nullptr ? 0 : Address(*ExceptionGlobals());
  if (header == 0) return nullptr;
  for (const uint64_t header_size : {80, 96}) {  // libstdc++'s and libc++abi's.
    uint64_t exception_class = 0;
    if (memory.Word(header + header_size, exception_class) && IsCxxClass(exception_class)) {
      return ThrownObject(Pointer<void>(header + header_size));
    }
  }
  return nullptr;
}

const char* MangledName(const void* type) { return static_cast<const TypeInfo*>(type)->name; }

Message MessageOf(MemoryReader& memory, const char* thrown, const void* type) {
  const auto& info = *static_cast<const TypeInfo*>(type);
  if (Equal(info.name, "PKc") || Equal(info.name, "Pc") ||
      Equal(info.name, "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE")) {
    uint64_t text = 0;
    return {memory.Word(Address(thrown), text) ? text : 0};
  }
  return MessageSearch{memory, info}.In(Address(thrown), info);
}

}  // namespace sensorium::rt

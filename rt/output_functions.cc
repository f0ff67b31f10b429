#include "rt/output_functions.h"

#include <sys/uio.h>
#include <unistd.h>

#include "rt/libc_functions.h"
#include "rt/output.h"
#include "rt/system.h"

// NOLINTBEGIN(bugprone-reserved-identifier): what _FORTIFY_SOURCE turns calls into.
extern "C" int __vfprintf_chk(FILE* stream, int level, const char* format, va_list arguments);
// NOLINTEND(bugprone-reserved-identifier)

SENSORIUM_LIBC(vfprintf)
SENSORIUM_LIBC(__vfprintf_chk)
SENSORIUM_LIBC(vdprintf)
SENSORIUM_LIBC(puts)
SENSORIUM_LIBC(fputs)
SENSORIUM_LIBC(putchar)
SENSORIUM_LIBC(putc)
SENSORIUM_LIBC(fputc)
SENSORIUM_LIBC(fwrite)
SENSORIUM_LIBC(write)
SENSORIUM_LIBC(writev)

namespace sensorium::rt {

// NOLINTBEGIN(cert-dcl50-cpp,modernize-avoid-variadic-functions): they are libc's.
int Printf(const char* format, ...) SENSORIUM_REPLACES(printf);
int Fprintf(FILE* stream, const char* format, ...) SENSORIUM_REPLACES(fprintf);
int Dprintf(int descriptor, const char* format, ...) SENSORIUM_REPLACES(dprintf);
int CheckedPrintf(int level, const char* format, ...) SENSORIUM_REPLACES(__printf_chk);
int CheckedFprintf(FILE* stream, int level, const char* format, ...)
    SENSORIUM_REPLACES(__fprintf_chk);
int Vprintf(const char* format, va_list arguments) SENSORIUM_REPLACES(vprintf);
int Vfprintf(FILE* stream, const char* format, va_list arguments) SENSORIUM_REPLACES(vfprintf);
int Vdprintf(int descriptor, const char* format, va_list arguments) SENSORIUM_REPLACES(vdprintf);
int CheckedVfprintf(FILE* stream, int level, const char* format, va_list arguments)
    SENSORIUM_REPLACES(__vfprintf_chk);
int Puts(const char* text) SENSORIUM_REPLACES(puts);
int Fputs(const char* text, FILE* stream) SENSORIUM_REPLACES(fputs);
int Putchar(int letter) SENSORIUM_REPLACES(putchar);
int Putc(int letter, FILE* stream) SENSORIUM_REPLACES(putc);
int Fputc(int letter, FILE* stream) SENSORIUM_REPLACES(fputc);
size_t Fwrite(const void* data, size_t size, size_t count, FILE* stream) SENSORIUM_REPLACES(fwrite);
ssize_t Write(int descriptor, const void* data, size_t size) SENSORIUM_REPLACES(write);
ssize_t Writev(int descriptor, const iovec* parts, int count) SENSORIUM_REPLACES(writev);

namespace {

template <typename Print>
int Formatted(const FILE* stream, int descriptor, const char* format, va_list arguments,
              Print print) {
  va_list again;
  va_copy(again, arguments);
  const int error = errno;
  const int size = print();
  if (size > 0)
    NoteFormatted(stream, stream != nullptr ? stream->_fileno : descriptor, error, format, again);
  va_end(again);
  return size;
}

int WithLetter(const FILE* stream, int result) {
  const char letter = static_cast<char>(result);
  if (result != EOF) NotePrinted(stream, BytesOf(letter));
  return result;
}

}  // namespace

void FindOutputFunctions() {
  Libc_vfprintf();
  Libc___vfprintf_chk();
  Libc_vdprintf();
  Libc_puts();
  Libc_fputs();
  Libc_putchar();
  Libc_putc();
  Libc_fputc();
  Libc_fwrite();
  Libc_write();
  Libc_writev();
}

int Vfprintf(FILE* stream, const char* format, va_list arguments) {
  return Formatted(stream, 0, format, arguments,
                   [&] { return Libc_vfprintf()(stream, format, arguments); });
}

int CheckedVfprintf(FILE* stream, int level, const char* format, va_list arguments) {
  return Formatted(stream, 0, format, arguments,
                   [&] { return Libc___vfprintf_chk()(stream, level, format, arguments); });
}

int Vdprintf(int descriptor, const char* format, va_list arguments) {
  return Formatted(nullptr, descriptor, format, arguments,
                   [&] { return Libc_vdprintf()(descriptor, format, arguments); });
}

int Vprintf(const char* format, va_list arguments) { return Vfprintf(stdout, format, arguments); }

#define SENSORIUM_WITH_ARGUMENTS(call) \
  va_list arguments;                   \
  va_start(arguments, format);         \
  const int size = (call);             \
  va_end(arguments);                   \
  return size

int Printf(const char* format, ...) { SENSORIUM_WITH_ARGUMENTS(Vprintf(format, arguments)); }

int Fprintf(FILE* stream, const char* format, ...) {
  SENSORIUM_WITH_ARGUMENTS(Vfprintf(stream, format, arguments));
}

int Dprintf(int descriptor, const char* format, ...) {
  SENSORIUM_WITH_ARGUMENTS(Vdprintf(descriptor, format, arguments));
}

int CheckedPrintf(int level, const char* format, ...) {
  SENSORIUM_WITH_ARGUMENTS(CheckedVfprintf(stdout, level, format, arguments));
}

int CheckedFprintf(FILE* stream, int level, const char* format, ...) {
  SENSORIUM_WITH_ARGUMENTS(CheckedVfprintf(stream, level, format, arguments));
}
// NOLINTEND(cert-dcl50-cpp,modernize-avoid-variadic-functions)

int Puts(const char* text) {
  const int result = Libc_puts()(text);
  if (result == EOF) return result;
  NotePrinted(stdout, {text, Length(text)});
  NotePrinted(stdout, {"\n", 1});
  return result;
}

int Fputs(const char* text, FILE* stream) {
  const int result = Libc_fputs()(text, stream);
  if (result != EOF) NotePrinted(stream, {text, Length(text)});
  return result;
}

int Putchar(int letter) { return WithLetter(stdout, Libc_putchar()(letter)); }
int Putc(int letter, FILE* stream) { return WithLetter(stream, Libc_putc()(letter, stream)); }
int Fputc(int letter, FILE* stream) { return WithLetter(stream, Libc_fputc()(letter, stream)); }

size_t Fwrite(const void* data, size_t size, size_t count, FILE* stream) {
  const size_t written = Libc_fwrite()(data, size, count, stream);
  if (written > 0) NotePrinted(stream, {data, written * size});
  return written;
}

ssize_t Write(int descriptor, const void* data, size_t size) {
  const ssize_t written = Libc_write()(descriptor, data, size);
  const iovec whole = {const_cast<void*>(data), size};
  if (written > 0) NoteWritten(descriptor, &whole, written);
  return written;
}

ssize_t Writev(int descriptor, const iovec* parts, int count) {
  const ssize_t written = Libc_writev()(descriptor, parts, count);
  if (written > 0) NoteWritten(descriptor, parts, written);
  return written;
}

}  // namespace sensorium::rt

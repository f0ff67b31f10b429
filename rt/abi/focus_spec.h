// What --focus and --window select. The plugin, the runtime and the driver must agree, so this is
// written once, and without the C library, whose functions the runtime may not call.
#pragma once

namespace sensorium::abi {
namespace focus_spec {

constexpr bool AtSeparator(const char* text) { return text[0] == ':' && text[1] == ':'; }

constexpr const char* SkipSpaces(const char* text) {
  while (*text == ' ') ++text;
  return text;
}

// Past the template arguments that start here; the same place if none do.
constexpr const char* SkipArguments(const char* name) {
  if (*name != '<') return name;
  int depth = 0;
  for (const char* at = name; *at != '\0'; ++at) {
    if (*at == '<') ++depth;
    if (*at == '>' && --depth == 0) return at + 1;
  }
  return name;
}

// What is left of `name` after the whole components that `spec` spells, or null.
constexpr const char* After(const char* spec, const char* name) {
  for (;; ++spec, ++name) {
    spec = SkipSpaces(spec);
    name = SkipSpaces(name);
    if (*spec == '\0' || AtSeparator(spec)) name = SkipArguments(name);
    if (*spec == '\0') return *name == '\0' || AtSeparator(name) ? name : nullptr;
    if (*spec != *name) return nullptr;
  }
}

constexpr bool SelectsName(const char* spec, const char* name, bool with_nested) {
  if (*spec == '\0' || (spec[0] == '*' && spec[1] == '\0')) return true;
  const bool from_top = AtSeparator(spec);
  for (const char* at = name; *at != '\0'; at += 2) {
    const char* rest = After(from_top ? spec + 2 : spec, at);
    if (rest != nullptr && (with_nested || *rest == '\0')) return true;
    while (*at != '\0' && !AtSeparator(at))
      at = *at == '<' && SkipArguments(at) != at ? SkipArguments(at) : at + 1;
    if (from_top || *at == '\0') break;
  }
  return false;
}

// Whether `path` ends with the whole components from `first` to `last`.
constexpr bool SelectsFile(const char* first, const char* last, const char* path) {
  if (first[0] == '.' && first[1] == '/') first += 2;
  const char* at = path;
  while (*at != '\0') ++at;
  for (; last != first; --last, --at) {
    if (at == path || at[-1] != last[-1]) return false;
  }
  return at == path || at[-1] == '/';
}

constexpr bool Selects(const char* spec, const char* path, const char* name, bool with_nested) {
  for (const char* at = spec; *at != '\0' && *at != '<'; at += AtSeparator(at) ? 2 : 1) {
    if (*at == ':' && !AtSeparator(at)) {
      return SelectsFile(spec, at, path) && SelectsName(at + 1, name, with_nested);
    }
  }
  return *spec != '\0' && SelectsName(spec, name, with_nested);
}

}  // namespace focus_spec

// A spec is `fn`, `ns::fn`, `ns::Class`, `ns` or `*`, perhaps after `file.cpp:`, or `file.cpp:`
// alone. It also selects what is nested in what it names, such as a function's lambdas.
constexpr bool FocusSelects(const char* spec, const char* path, const char* qualname) {
  return focus_spec::Selects(spec, path, qualname, /*with_nested=*/true);
}

// A window is spelled the same way, and selects only the function itself.
constexpr bool WindowSelects(const char* spec, const char* path, const char* qualname) {
  return focus_spec::Selects(spec, path, qualname, /*with_nested=*/false);
}

}  // namespace sensorium::abi

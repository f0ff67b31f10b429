// A function is known by its file and name, and by its signature too if either run has overloads of
// that name. It counts as moved only if its name left just one file and came to just one.

#include "query/commands/diff/function_keys.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_replace.h"

namespace sensorium::query {
namespace {

using Places = std::map<int64_t, FunctionPlace>;  // By code id.

// The names that only a signature tells apart.
std::set<std::string> OverloadedNames(Side& a, Side& b) {
  std::set<std::string> names;
  if (a.signatures().empty() || b.signatures().empty()) return names;
  for (Side* side : {&a, &b}) {
    std::map<FunctionPlace, std::string> seen;
    for (const auto& [id, signature] : side->signatures()) {
      const trace::Code& code = side->reader().CodeOf(id);
      const std::string& first =
          seen.emplace(FunctionPlace{code.file, code.qualname}, signature.text).first->second;
      if (signature.is_overloaded || first != signature.text) names.insert(code.qualname);
    }
  }
  return names;
}

bool AreHashedAlike(const Side& a, const Side& b, const FunctionKeys& keys) {
  const auto is_overloaded = [](const Side& side, int64_t id) {
    const auto found = side.signatures().find(id);
    return found != side.signatures().end() && found->second.is_overloaded;
  };
  std::map<int64_t, bool> in_a;  // By key.
  for (const auto& [id, key] : keys.a) in_a[key] |= is_overloaded(a, id);
  return std::ranges::all_of(keys.b, [&](const auto& entry) {
    const auto found = in_a.find(entry.second);
    return found == in_a.end() || found->second == is_overloaded(b, entry.first);
  });
}

// A case's lambdas, and the templates made for them, carry its name.
Places PlacesOf(Side& side, const std::vector<std::string>& own_functions,
                const std::set<std::string>& overloaded) {
  Places places;
  for (const auto& [id, code] : side.reader().AllCode()) {
    FunctionPlace place = {code.file, code.qualname};
    if (side.hashes_all_calls())
      place.file = lang::PathFromRoot(side.recording().meta(), code.file);
    for (const std::string& own : own_functions) {
      if (place.qualname == own || place.qualname.starts_with(own + "::") ||
          place.qualname.starts_with(own + ".")) {
        place = {"", "<case>" + place.qualname.substr(own.size())};
      }
      place.qualname = absl::StrReplaceAll(place.qualname, {{own + "::", "<case>::"}});
    }
    if (const auto signature = side.signatures().find(id);
        signature != side.signatures().end() && overloaded.contains(code.qualname)) {
      std::string text = signature->second.text;
      for (const std::string& own : own_functions)
        absl::StrReplaceAll({{own + "::", "<case>::"}}, &text);
      place.qualname += text;
    }
    places.emplace(id, std::move(place));
  }
  return places;
}

std::set<FunctionPlace> SetOf(const Places& places) {
  std::set<FunctionPlace> set;
  for (const auto& [id, place] : places) set.insert(place);
  return set;
}

int64_t DropModuleBodies(const lang::Language& language, Places& places,
                         const std::set<FunctionPlace>& other) {
  std::set<std::string> other_files;
  for (const FunctionPlace& place : other) other_files.insert(place.file);
  return static_cast<int64_t>(std::erase_if(places, [&](const auto& entry) {
    return language.IsModuleBody(entry.second.qualname) && !other_files.contains(entry.second.file);
  }));
}

// Rewrites the places in `a` that have moved.
void FollowMoves(Places& a, const Places& b, Moves& moves) {
  const std::set<FunctionPlace> in_a = SetOf(a);
  const std::set<FunctionPlace> in_b = SetOf(b);
  std::map<std::string, std::pair<std::vector<FunctionPlace>, std::vector<FunctionPlace>>> lone;
  for (const FunctionPlace& place : in_a) {
    if (!in_b.contains(place)) lone[place.qualname].first.push_back(place);
  }
  for (const FunctionPlace& place : in_b) {
    if (!in_a.contains(place)) lone[place.qualname].second.push_back(place);
  }
  std::map<FunctionPlace, FunctionPlace> new_places;
  for (const auto& [qualname, sides] : lone) {
    const auto& [gone, come] = sides;
    if (gone.size() == 1 && come.size() == 1) {
      moves.moved.push_back({qualname, gone[0].file, come[0].file});
      new_places[gone[0]] = come[0];
      continue;
    }
    std::ranges::copy(gone, std::back_inserter(come.empty() ? moves.removed : moves.unpaired));
    std::ranges::copy(come, std::back_inserter(gone.empty() ? moves.added : moves.unpaired));
  }
  for (auto& [id, place] : a) {
    if (const auto moved = new_places.find(place); moved != new_places.end()) place = moved->second;
  }
}

}  // namespace

FunctionKeys PairFunctions(Side& a, Side& b, bool ignore_moves, const CaseFunctions& own) {
  const std::set<std::string> overloaded = OverloadedNames(a, b);
  Places in_a = PlacesOf(a, own.a, overloaded);
  Places in_b = PlacesOf(b, own.b, overloaded);
  FunctionKeys keys;
  if (ignore_moves) {
    const std::set<FunctionPlace> all_of_a = SetOf(in_a);
    keys.moves.module_bodies_dropped =
        DropModuleBodies(a.recording().language(), in_a, SetOf(in_b));
    keys.moves.module_bodies_dropped += DropModuleBodies(b.recording().language(), in_b, all_of_a);
    FollowMoves(in_a, in_b, keys.moves);
  }
  std::map<FunctionPlace, int64_t> known;
  for (const auto& [places, table] : {std::pair(&in_a, &keys.a), std::pair(&in_b, &keys.b)}) {
    for (const auto& [id, place] : *places) {
      const auto [entry, is_new] = known.emplace(place, known.size());
      if (is_new) keys.places.push_back(place);
      table->emplace(id, entry->second);
    }
  }
  keys.hashes_compare = AreHashedAlike(a, b, keys);
  return keys;
}

}  // namespace sensorium::query

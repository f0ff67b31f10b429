// How a project says that one of its types is to be shown: `TYPE:KEY=MEMBER,...`. The driver checks
// the form, and the plugin finds the members. docs/values.md lists the keys.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sensorium::abi {

struct TypeView {
  std::string type;
  std::string text;
  std::string elements;
  std::string length;
  std::string value;
  std::optional<std::vector<std::string>> fields;
  std::string tag;
  std::vector<std::pair<std::string, std::string>> when;  // A tag's value, and a union's member.
};

inline constexpr char kTypeViewForms[] =
    "text=MEMBER or elements=MEMBER, with length=MEMBER; value=MEMBER; fields=MEMBER for each "
    "field to show; or tag=MEMBER, with when.VALUE=MEMBER for each value";

namespace type_view {

inline bool Set(TypeView& view, std::string_view key, std::string_view member) {
  if (key == "fields") {
    if (!view.fields) view.fields.emplace();
    if (!member.empty()) view.fields->emplace_back(member);
    return true;
  }
  if (constexpr std::string_view kWhen = "when."; key.starts_with(kWhen)) {
    view.when.emplace_back(key.substr(kWhen.size()), member);
    return key != kWhen && !member.empty();
  }
  for (const auto& [name, place] : {std::pair("text", &view.text),
                                    {"elements", &view.elements},
                                    {"length", &view.length},
                                    {"value", &view.value},
                                    {"tag", &view.tag}}) {
    if (key == name) return std::exchange(*place, member).empty() && !member.empty();
  }
  return false;
}

}  // namespace type_view

// Nothing unless it has one of kTypeViewForms, or is `TYPE:DATA,SIZE` for a text and its length.
inline std::optional<TypeView> ParseTypeView(std::string_view spelling) {
  const size_t colon = spelling.rfind(':');
  if (colon == std::string_view::npos || colon == 0) return std::nullopt;
  TypeView view;
  view.type = spelling.substr(0, colon);
  const std::string_view list = spelling.substr(colon + 1);
  const bool has_keys = list.find('=') != std::string_view::npos;
  for (size_t start = 0, end = 0; start <= list.size(); start = end + 1) {
    end = std::min(list.find(',', start), list.size());
    const std::string_view item = list.substr(start, end - start);
    const size_t equals = item.find('=');
    const bool is_good =
        has_keys ? equals != std::string_view::npos &&
                       type_view::Set(view, item.substr(0, equals), item.substr(equals + 1))
                 : type_view::Set(view, start == 0 ? "text" : "length", item);
    if (!is_good) return std::nullopt;
  }
  const bool has_data = !view.text.empty() || !view.elements.empty();
  const bool forms[] = {!view.text.empty(), !view.elements.empty(), !view.value.empty(),
                        view.fields.has_value(), !view.tag.empty()};
  if (std::ranges::count(forms, true) != 1 || has_data == view.length.empty() ||
      view.tag.empty() != view.when.empty()) {
    return std::nullopt;
  }
  return view;
}

}  // namespace sensorium::abi

# Writes OUTPUT, a C++ file that holds the page's markup, style and script. Run with cmake -P.
#
# A page from file:// can load no module, so the modules become one: their imports are dropped, and
# main.js, which alone does anything when it is loaded, comes last. Hence no two of them may define
# one name.
set(page "${CMAKE_CURRENT_LIST_DIR}/page")
file(READ "${page}/page.html" markup)
file(READ "${page}/page.css" style)
file(GLOB modules RELATIVE "${page}" "${page}/*.js")
list(REMOVE_ITEM modules main.js)
set(script "")
foreach(module IN LISTS modules ITEMS main.js)
  file(READ "${page}/${module}" text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(APPEND script "${text}")
endforeach()

file(WRITE "${OUTPUT}" "#include <string_view>
namespace sensorium::picture {
extern const std::string_view kPageMarkup = R\"embedded(${markup})embedded\";
extern const std::string_view kPageStyle = R\"embedded(${style})embedded\";
extern const std::string_view kPageScript = R\"embedded(${script})embedded\";
}
")

#include "query/commands/view/html.h"

#include <zlib.h>

#include <new>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "query/base/digest.h"
#include "query/base/escape.h"

namespace sensorium::picture {
namespace {

constexpr int kCompression = 5;

std::string AsText(const std::string& text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

// How a Content-Security-Policy names the one inline script or style that it allows.
std::string PolicyHash(std::string_view inline_text) {
  return "sha256-" + absl::Base64Escape(absl::HexStringToBytes(Sha256Hex(inline_text)));
}

std::string Deflated(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                reinterpret_cast<const Bytef*>(text.data()), text.size(), kCompression) != Z_OK) {
    throw std::bad_alloc();  // With room for the worst case, nothing else can go wrong.
  }
  packed.resize(size);
  return packed;
}

}  // namespace

HtmlWriter::HtmlWriter(const std::string& title, const std::vector<std::string>& summary,
                       const Sink& sink)
    : sink_(sink) {
  const std::pair<std::string, std::string> halves =
      absl::StrSplit(std::string(kPageMarkup), "<!--blocks-->");
  // What one replacement puts in is not searched for another.
  const std::vector<std::pair<std::string, std::string>> parts = {
      {"{{title}}", AsText(text::Printable(title))},
      {"{{summary}}", AsText(absl::StrJoin(summary, "\n"))},
      {"{{style-hash}}", PolicyHash(kPageStyle)},
      {"{{script-hash}}", PolicyHash(kPageScript)},
      {"/*style*/", std::string(kPageStyle)},
      {"/*script*/", std::string(kPageScript)}};
  sink_(absl::StrReplaceAll(halves.first, parts));
  ending_ = absl::StrReplaceAll(halves.second, parts);
}

size_t HtmlWriter::AddBlock(const std::string& name, const std::string& json) {
  const std::string element = absl::StrCat(R"(<script type="text/plain" id="block-)", name, R"(">)",
                                           absl::Base64Escape(Deflated(json)), "</script>\n");
  sink_(element);
  return element.size();
}

void HtmlWriter::Finish() { sink_(ending_); }

}  // namespace sensorium::picture

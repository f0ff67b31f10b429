// The page's file: its markup, style and script, and the blocks of data that the script reads.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "query/format/picture/output_file.h"

namespace sensorium::picture {

// The files of page/, which embed.cmake puts into the binary.
extern const std::string_view kPageMarkup;
extern const std::string_view kPageStyle;
extern const std::string_view kPageScript;

class HtmlWriter {
 public:
  // `summary` is for a reader whose browser runs no script.
  HtmlWriter(const std::string& title, const std::vector<std::string>& summary, const Sink& sink);

  // A block is deflated and in base 64, so no recorded text can be read as markup. Returns its
  // size.
  size_t AddBlock(const std::string& name, const std::string& json);

  void Finish();

 private:
  const Sink& sink_;
  std::string ending_;
};

}  // namespace sensorium::picture

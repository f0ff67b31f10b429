// Colours an answer's text for a terminal.

#ifndef QUERY_CLI_HIGHLIGHT_H_
#define QUERY_CLI_HIGHLIGHT_H_

#include <string>

namespace sensorium::cli {

// Verdicts, warnings and commands to ask next stand out, and ids recede. What the recorded program
// said is left as it is, so that its words never look like a verdict.
std::string Highlighted(const std::string& text);

}  // namespace sensorium::cli

#endif  // QUERY_CLI_HIGHLIGHT_H_

// Adds a test framework's listener to a translation unit that defines tests, by appending one
// #include to the main file's text in memory. No line of the file moves.
#pragma once

#include <string>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace sensorium {

// Beside the plugin itself.
const std::string &listenerDirectory();

// What injectListeners adds to the text of the main file.
std::string listenerInclude();

// Call it before the main file is entered.
void injectListeners(clang::CompilerInstance &Compiler);

} // namespace sensorium

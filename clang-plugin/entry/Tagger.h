// Finds each traced function before code is generated for it, and annotates it and its parameters
// for the pass. Only a focused function's body is changed. Implicit and defaulted members, naked
// and consteval functions and templates' patterns are left alone.
#pragma once

#include "clang-plugin/Options.h"

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace sensorium {

// As when a module's interface is compiled on into an object.
bool isInputPrecompiled(const clang::CompilerInstance &Compiler);

std::unique_ptr<clang::ASTConsumer> makeTagger(clang::CompilerInstance &Compiler, Options Opts);

} // namespace sensorium

// Secrets in text that itself gives their names: `password=...` in a connection string, an option
// on a command line, the operands of a failed assertion.

#pragma once

#include <string>
#include <string_view>

#include "query/trace/redact/secret_names.h"
#include "query/trace/redact/secret_patterns.h"
#include "query/trace/redact/text_spans.h"

namespace sensorium::trace {

// As in `password=a`, `"api_key": "a"` and `secret == "a"`.
void FindLabelledValues(const NameRule& names, std::string_view text, Spans& spans);

// The texts and long numbers of an assertion that has a secret for an operand.
void FindAssertedValues(const NameRule& names, const AssertionReport& report, Spans& spans);

// The texts and long numbers of a predicate that names a secret anywhere.
void FindComparedLiterals(const NameRule& names, std::string_view predicate, Spans& spans);

// The secrets in a command's word, as in `--token=a`, `--token a` and `DB_PASS=a`.
void FindSecretOptions(const NameRule& names, std::string_view previous, std::string_view word,
                       Spans& spans);

// The text that the inside of a C string literal stands for.
std::string Unescaped(std::string_view literal);

}  // namespace sensorium::trace

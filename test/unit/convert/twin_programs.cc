#include "test/unit/convert/twin_programs.h"

#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace sensorium::test {
namespace {

using Words = std::vector<std::string>;

constexpr int kStatements = 16;

constexpr char kTwinPreamble[] = R"(#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>
struct Pair { int first, second; };
struct Deep { int top; struct { struct { struct { int bottom; } c; int low; } b; } a; Pair* next; };
void put(int* to, int value) { *to = value; }
void store(int& to, int value) { to = value; }
int pass(int* to, int value) { *to = value; return 7; }
int tick(int n) { return n & 1; }
)";

// Something that a function may have. `@` stands for a number that is new.
struct Feature {
  std::string set_up = {};  // In the caller.
  std::string parameters = {};
  std::string arguments = {};
  Words declarations = {};
  Words places = {};
  Words conditions = {};
  Words statements = {};
  Words texts = {};
};

std::vector<Feature> Features() {
  return {
      {.set_up = "int one = @, two = @;",
       .parameters = "int* p, int* q",
       .arguments = "&one, call % 2 ? &one : &two",
       .places = {"*p", "*q"},
       .conditions = {"p == q", "p != q"}},
      {.set_up = "int cells[12] = {@, @, @, @, @, @, @, @, @, @, @, @};",
       .parameters = "int* from, int* limit",
       .arguments = "cells + call % 3, cells + 1",
       .declarations = {"(void)from[4];"},
       .places = {"*from", "from[0]", "from[4]"},
       .conditions = {"from > limit", "from - limit == 1", "from + 1 == limit"}},
      {.set_up = "std::vector<int> few = {@, @, @}; few.reserve(8);",
       .parameters = "std::vector<int>& few",
       .arguments = "few",
       .places = {"few[0]", "few[2]"},
       .conditions = {"few.size() == 4"},
       .statements = {"if (few.size() < 8) few.push_back(@);"}},
      {.set_up = "std::vector<int> many = {@, @, @, @, @, @, @, @, @, @, @, @}; many.reserve(64);",
       .parameters = "std::vector<int>& many",
       .arguments = "many",
       .places = {"many[1]", "many[10]"},
       .conditions = {"many.size() > 12"},
       .statements = {"many.push_back(@);"}},
      {.set_up = "std::map<int, int> table; for (int k = 0; k < 12; ++k) table[k] = 0; "
                 "table[1] = @; table[11] = @;",
       .parameters = "std::map<int, int>& table",
       .arguments = "table",
       .places = {"table[1]", "table[11]"}},
      {.set_up = "Pair far = {@, @}; Deep deep = {@, {{{@}, @}}, &far};",
       .parameters = "Deep& deep",
       .arguments = "deep",
       .places = {"deep.top", "deep.a.b.low", "deep.a.b.c.bottom", "deep.next->first"}},
      {.set_up = "std::string text = std::string(call % 2 ? 300 : 3, 'x') + std::to_string(@);",
       .parameters = "std::string& text",
       .arguments = "text",
       .conditions = {"text.size() > 100", "text[1] == 'y'"},
       .statements = {"text += \"w\" + std::to_string(@);", "text[1] = 'y';"},
       .texts = {"text"}},
      {.parameters = "int password", .arguments = "@", .places = {"password"}},
      {.declarations = {"int row[12] = {@, @, @, @, @, @, @, @, @, @, @, @}, *at = row + 2;"},
       .places = {"row[2]", "row[10]", "*at"},
       .statements = {"at = row + 10;", "at = row + 2;"}},
      {.declarations = {"int late; int* way = &late;", "*way = @;"}, .places = {"late"}},
      {.declarations = {"Pair pair = {@, @}; int& other = pair.second;"},
       .places = {"pair.first", "pair.second", "other"},
       .statements = {"pair = {@, @};"}},
      {.statements = {"std::thread(put, &$, @).join();"}},
      {.statements = {"_Pragma(\"omp simd\") for (int i = 0; i < 1; ++i) $ = @;"}},
      {.set_up = "Pair pairs[3] = {{@, @}, {@, @}, {@, @}};",
       .parameters = "Pair* low, Pair* high",
       .arguments = "pairs, pairs + call % 3",
       .declarations = {"(void)low[1];"},
       .places = {"low->first", "low[0].first", "low[1].first", "high->first"},
       .conditions = {"low == high", "low < high"}},
  };
}

class TwinWriter {
 public:
  explicit TwinWriter(unsigned seed) : random_(seed) {}

  TwinPrograms Write(int functions) && {
    program_.source = program_.twin = kTwinPreamble;
    for (int index = 0; index < functions; ++index) AddFunction(index);
    Line("int main(int argc, char**) {");
    Line("for (int n = 0; argc > 1 && n < 120000; ++n) tick(n);");
    for (const RandomFunction& function : program_.functions) Line("test_" + function.name + "();");
    Line("}");
    return std::move(program_);
  }

 private:
  size_t Pick(size_t choices) { return random_() % choices; }
  const std::string& OneOf(const Words& words) { return words[Pick(words.size())]; }

  std::string WithNumbers(std::string text) {
    for (size_t at = text.find('@'); at != std::string::npos; at = text.find('@'))
      text.replace(at, 1, absl::StrCat("base + ", ++numbers_));
    return text;
  }

  void Line(const std::string& text, const std::string& printing = "") {
    const std::string line = WithNumbers(text);
    absl::StrAppend(&program_.source, line, "\n");
    absl::StrAppend(&program_.twin, line, printing, "\n");
  }

  std::string Printing(const char* line = "__LINE__") const {
    std::string text =
        absl::StrCat(R"( printf("%s %d %d", ")", function_.name, "\", base, ", line, ");");
    for (const Words* numbers : {&function_.places, &function_.conditions}) {
      for (const std::string& one : *numbers)
        absl::StrAppend(&text, " printf(\"\\t%s:%d\", \"", one, "\", (int)(", one, "));");
    }
    for (const std::string& one : function_.texts)
      absl::StrAppend(&text, " printf(\"\\t", one, ":%s\", ", one, ".c_str());");
    return text + " puts(\"\");";
  }

  void Adopt(const Feature& feature) {
    const auto append = [](Words& to, const Words& more) {
      to.insert(to.end(), more.begin(), more.end());
    };
    append(function_.places, feature.places);
    append(function_.conditions, feature.conditions);
    append(function_.texts, feature.texts);
    append(statements_, feature.statements);
  }

  std::string WithPlace(const std::string& form) {
    return absl::StrReplaceAll(form, {{"$", OneOf(function_.places)}});
  }

  std::string Statement() {
    if (Pick(3) == 0) return WithPlace(OneOf(statements_));
    return WithPlace(OneOf(
        {"$ = @;", "$ = @;", "*r = @;", "put(&$, @);", "store($, @);", "std::fill_n(&$, 1, @);"}));
  }

  void AddBody(const std::vector<Feature>& features) {
    function_.places.insert(function_.places.end(), {"x", "y", "*r"});
    Line("int x = @, y = @, *r = &x;", Printing());
    for (const Feature& feature : features) {
      for (size_t index = 0; index < feature.declarations.size(); ++index) {
        if (feature.parameters.empty() && index + 1 == feature.declarations.size()) Adopt(feature);
        Line(feature.declarations[index], Printing());
      }
    }
    for (int count = 0; count < kStatements; ++count) Line(Statement(), Printing());
    const std::string last = WithNumbers(WithPlace("pass(&$, @);"));
    absl::StrAppend(&program_.source, "return ", last, "\n");
    absl::StrAppend(&program_.twin, last, Printing(), " return 7;\n");
  }

  void AddFunction(int index) {
    function_ = {.name = absl::StrCat("f", index), .places = {}, .conditions = {}, .texts = {}};
    statements_ = {"r = &$;"};
    numbers_ = 0;
    // Each function is sure of a different one, so that a program has most. The first has none.
    const size_t sure = (index + offset_) % Features().size();
    std::vector<Feature> features;
    for (size_t nth = 0; const Feature& feature : Features()) {
      if (index > 0 && (nth++ == sure || Pick(5) == 0)) features.push_back(feature);
    }
    Feature all = {"", "int base", "base"};
    for (const Feature& feature : features) {
      if (feature.declarations.empty() || !feature.parameters.empty()) Adopt(feature);
      if (feature.parameters.empty()) continue;
      absl::StrAppend(&all.set_up, feature.set_up, " ");
      absl::StrAppend(&all.parameters, ", ", feature.parameters);
      absl::StrAppend(&all.arguments, ", ", feature.arguments);
    }
    Line(absl::StrCat("int ", function_.name, "(", all.parameters, ") {"), Printing("0"));
    AddBody(features);
    Line("}");
    AddCaller(index, all);
    program_.functions.push_back(std::move(function_));
  }

  // Past the limit for a process, a function's first 16 calls are still stored.
  void AddCaller(int index, const Feature& all) {
    Line(absl::StrCat("void call_", function_.name, "(int call) {"));
    Line(absl::StrCat("const int base = ", 1000000 + (index * 100000), " + call * 1000;"));
    Line(all.set_up);
    Line(absl::StrCat(function_.name, "(", all.arguments, ");"));
    Line("}");
    const std::string call = Pick(3) == 0 ? "std::thread(call_#, n).join();" : "call_#(n);";
    Line(absl::StrReplaceAll(absl::StrCat("void test_#() { for (int n = 0; n < ",
                                          Pick(3) == 0 ? 20 : 3, "; ++n) ", call, " }"),
                             {{"#", function_.name}}));
  }

  std::mt19937 random_;
  size_t offset_ = random_();
  TwinPrograms program_;
  RandomFunction function_;
  Words statements_;  // Those that the function's features allow.
  int numbers_ = 0;
};

}  // namespace

TwinPrograms WriteTwinPrograms(unsigned seed, int functions) {
  return TwinWriter(seed).Write(functions);
}

}  // namespace sensorium::test

#include "test/unit/convert/random_functions.h"

#include <random>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace sensorium::test {
namespace {

using absl::StrCat;
using absl::Substitute;

constexpr char kPreamble[] = R"(#include <stdio.h>
#define TWICE(x) do { (x) += 1; (x) *= 2; } while (0)
struct pair { unsigned x, y; };
unsigned g = 1;
static unsigned tick(void) { return ++g; }
static unsigned poke(unsigned* at) { return *at += 3; }
static unsigned undo(unsigned* at) { return --*at; }
)";

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string Function(int number) {
    text_ = StrCat("static void f", number, "(unsigned a, unsigned b) {\n",
                   "unsigned v[3] = {g, 2, 3};\nstruct pair s = {4, 5};\nunsigned* p = &a;\n"
                   "unsigned c = 6;\n");
    names_ = {"a", "b", "c"};
    for (int count = 0; count < 6; ++count) Statement(3);
    Print();
    return text_ + "}\n";
  }

 private:
  unsigned Below(size_t limit) { return random_() % limit; }
  std::string OneOf(const std::vector<std::string>& choices) {
    return choices[Below(choices.size())];
  }
  void Line(const std::string& line) { text_ += line + "\n"; }

  std::string Target() {
    return OneOf(
        {OneOf(names_), OneOf(names_), "g", "*p", "s.x", StrCat("v[", OneOf(names_), " % 3]")});
  }
  std::string Value() {
    return Substitute("($0 $1 $2u)", Target(), OneOf({"+", "*", "^", "%", "-"}), 1 + Below(9));
  }

  // Each has a sequence point between its effects.
  std::string Effect() {
    switch (Below(8)) {
      case 0:
        return StrCat("(", Target(), ")", OneOf({"++", "--"}));
      case 1:
        return StrCat("poke(&", Target(), ")");
      case 2:
        return Substitute("($0 % 2 $1 ($2 = 7))", Value(), OneOf({"&&", "||"}), Target());
      case 3:
        return Substitute("($0 % 2 ? tick() : ++$1)", Value(), Target());
      case 4:
        return "(v[c++ % 3] = 8)";
      case 5:
        return Substitute(
            OneOf({"(++$0, undo(&$0))", "(tick(), ++$0, --$0)", "(++$0, $0 = g + 1, $0 = tick())"}),
            Target());
      default:
        return Substitute("($0 $1 $2)", Target(), OneOf({"=", "+=", "^="}), Value());
    }
  }

  void Print() {
    std::set<std::string> places(names_.begin(), names_.end());
    places.insert({"g", "*p", "s.x", "s.y", "v[0]", "v[1]", "v[2]"});
    std::string format;
    std::string arguments;
    for (const std::string& place : places) {
      absl::StrAppend(&format, " ", place, "=%u");
      absl::StrAppend(&arguments, ", ", place);
    }
    Line(Substitute(R"(printf("%d$0\n", __LINE__$1);)", format, arguments));
  }

  void Block(int depth, const std::string& ending = "") {
    const size_t outer = names_.size();
    Line("{");
    if (Below(2) == 0) {
      names_.push_back(OneOf({"a", "b", "c", "d", "g"}));
      Line(Substitute("unsigned $0 = v[1] + $1;", names_.back(), Below(50)));
    }
    for (unsigned count = 1 + Below(3); count > 0; --count) Statement(depth - 1);
    Line(ending + "}");
    names_.resize(outer);
  }

  void Statement(int depth) {
    const std::string id = StrCat(++last_id_);
    switch (depth == 0 ? Below(4) : Below(11)) {
      case 0:
        Line(StrCat(Effect(), ", ", Effect(), ";"));
        break;
      case 1:
        Line(Below(2) == 0 ? StrCat("TWICE(", OneOf(names_), ");")
                           : StrCat("p = &", OneOf({"s.y", "v[2]"}), ";"));
        break;
      case 4:
        Line(StrCat("if (", Effect(), " % 2)"));
        Block(depth);
        Line(StrCat("else ", Effect(), ";"));
        break;
      case 5:
        Line(Substitute("for (unsigned i$0 = 0; i$0 < 3; ++i$0, $1)", id, Effect()));
        Block(depth, Substitute("if ($0 % 3 == 0) $1;", Value(), OneOf({"break", "continue"})));
        break;
      case 6:
        Line(StrCat("switch (", Effect(), " % 3u) {"));
        for (const char* label : {"case 0:", "default:", "case 2:"}) {
          Line(label);
          Block(depth, OneOf({"break;", ""}));
        }
        Line("}");
        break;
      case 7:
        Block(depth, Substitute("if ($0 % 2) goto past$1;", Value(), id));
        Line(StrCat(Effect(), ";\npast", id, ":;"));
        break;
      case 8:
        Line(Substitute("{ unsigned n$0 = 0;\nagain$0:", id));
        Block(depth, Substitute("if (++n$0 < 2) goto again$0;", id));
        Line("}");
        break;
      default:
        Line(Effect() + ";");
    }
    if (Below(2) == 0) Print();
  }

  std::mt19937 random_;
  std::string text_;
  std::vector<std::string> names_;
  int last_id_ = 0;
};

}  // namespace

std::string RandomProgram(unsigned seed, int functions) {
  Generator generator(seed);
  std::string program = kPreamble;
  std::string calls;
  for (int number = 0; number < functions; ++number) {
    program += generator.Function(number);
    absl::StrAppend(&calls, "f", number, "(", number, ", 9);\n");
  }
  return StrCat(program, "int main(void) {\n", calls, "return 0;\n}\n");
}

}  // namespace sensorium::test

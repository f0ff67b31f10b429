// What is read by a guess gives no firm "no", and its look-alike that the code bears out does.
#include <cstdio>
#include <cstring>
#include <string>

#include "hidden.h"

struct Message {
  char data[16];
  int count;  // Of attempts.
};
struct Votes {
  int values[4];
  int count;  // Of rounds.
};
struct Token {
  const char* start;
  int length;
};
struct Name {
  const char* data;
  size_t len;
};
struct Style {
  enum Kind { kWidth, kColour } kind;  // Of the property that comes next.
  union {
    int width;
    const char* colour;
  };
};
struct Reply {
  enum Kind { kCode, kBody } kind;
  union {
    int code;
    const char* body;
  };
};

int derived(const Animal& animal) { return animal.legs; }
int exact(const Animal& animal) { return animal.legs; }
int underline(const char* text, int length) { return text[0] + length; }
int ended(const char* text, int length) { return text[0] + length; }
int walked(const char* text, int length) { return text[length - 1]; }
int retry(const Message& message) { return message.count; }
int tally(const Votes& votes) { return votes.count; }
size_t spell(const Token& token) { return std::string(token.start, token.length).size(); }
size_t named(const Name& name) { return name.len; }
int paint(const Style& style) { return style.kind; }
int answer(const Reply& reply) { return reply.kind == Reply::kCode ? reply.code : 0; }
void send(char* bytes, size_t size) { Transmit(bytes, size); }
void fill(char* bytes, size_t size) { std::snprintf(bytes, size, "ok"); }

int main() {
  int sum = derived(*MakeCat()) + exact(Animal());
  sum += underline("headline", 4) + ended("head", 4) + walked("headline", 4);
  sum += retry({"greetings", 2}) + tally({{1, 2, 3, 808}, 2});
  sum += static_cast<int>(spell({"let x", 3}) + named({"Ada", 3}));
  Style style;
  style.colour = "ochre";
  std::memset(&style.kind, 0, sizeof style.kind);
  sum += paint(style) + answer({Reply::kCode, {200}});
  char packet[] = "outgoing";
  send(packet, sizeof packet);
  fill(packet, sizeof packet);
  std::printf("%d\n", sum);
}

// cmake: target_sources(app PRIVATE hidden.cc)
// record: --exclude hidden.cc
// $ sensorium tree last
// + derived\(animal=Animal#\d+\{legs=4, \.\.\.\}\)
// + exact\(animal=Animal#\d+\{legs=4\}\)
// + underline\(text="head"\?, length=4\)
// + \{data="gr"\?, count=2\}
// + send\(bytes=<output>\?,
// 5x \?
// $ ask() { sensorium grep last "$2" --fn $1 >/dev/null; echo "$1 $?"; }; ask derived lives=909; ask underline headline; ask retry greetings; ask tally 808; ask paint ochre; ask send outgoing
// 6x ^\w+ 3$
// $ for f in exact ended walked spell named answer fill; do sensorium grep last elsewhere --fn $f >/dev/null; echo "$f $?"; done
// 7x ^\w+ 1$
// $ sensorium grep last headline --fn underline
// exit 3
// + may be in a value that was read by a guess \(marked \?\), such as text at e\d+ underline
// $ ask() { sensorium watch last --at $1 --expr "$2" >/dev/null; echo "$1 $?"; }; ask derived 'animal.lives == 909'; ask underline 'text == "headline"'; ask underline 'len(text) == 8'; ask tally 'votes.values[3] == 808'; ask paint 'style.colour == "ochre"'; ask send 'bytes == "outgoing"'
// 6x ^\w+ 3$
// $ ask() { sensorium watch last --at $1 --expr "$2" >/dev/null; echo "$1 $?"; }; ask underline 'text == nullptr'; ask underline 'text[1] == 120'; ask walked 'text == "headline"'; ask tally 'votes.values[1] == 808'; ask retry 'message.count == 3'
// 5x ^\w+ 1$
// $ sensorium watch last --at underline --expr 'text == "head"'
// + HIT .*\[by a guessed length in text\]
// $ sensorium flow last --value 909
// exit 3
// A case that no program has is an error, whatever started the program.
// $ cmake-sensorium run --exclude hidden.cc --case Absent app
// exit 2
// + no case named 'Absent' ran
// $ cmake-sensorium exec --case Absent -- "$(sensorium info last | sed -n 's/^cmd: //p')"
// exit 2
// + no case named 'Absent' ran

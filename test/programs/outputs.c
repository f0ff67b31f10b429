// What lay in a buffer before a call filled it is neither stored nor compared.
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct record {
  char name[24];
  int id;
};
struct text {
  char data[24];
  size_t len;
};

void format_elsewhere(char* text, size_t size);

void total(char* text, size_t size) { snprintf(text, size, "12.00"); }
void forward(char* line, size_t size) { format_elsewhere(line, size); }
void label(char* s) { strcpy(s, "new"); }
char* put(char* at) {
  *at++ = 'o';
  *at++ = 'k';
  return at;
}
size_t receive(void* into, size_t capacity) {
  memcpy(into, "\1\0\2", capacity < 3 ? capacity : 3);
  return 3;
}
int refuse(char* out, size_t size) { return size > 99 ? sprintf(out, "never") : -1; }
void digits(char* s, int n) {
  for (int i = 0; i < n; ++i) s[i] = (char)('0' + i);
  s[n] = 0;
}
void squares(int* values, int count) {
  for (int i = 0; i < count - 1; ++i) values[i] = i * i;
}
void init(struct record* r) {
  strcpy(r->name, "fresh");
  r->id = 1;
}
void clear(struct text* t) { t->len = 0; }
void answer(int* n) { *n = 42; }

void shout(char* s) {
  for (; *s; ++s) *s = (char)toupper(*s);
}
void append(char* buffer, size_t size) { strncat(buffer, "!", size - strlen(buffer) - 1); }
void capital(char* s) { s[0] = 'J'; }
void soil(void) {
  volatile char dirt[256];
  for (size_t i = 0; i < sizeof dirt; ++i) dirt[i] = 'Z';
}
int take(void) {
  uint8_t packet[32];
  receive(packet, sizeof packet);
  return packet[0];
}
int result(void) { return getenv("OTHER") ? 2 : 1; }

static _Alignas(8) char old[64];
#define DIRTY (memset(old, getenv("OTHER") ? 'Q' : 'Z', sizeof old - 1), (void*)old)

int main(void) {
  total(DIRTY, 32);
  total(old, 32);
  forward(DIRTY, 32);
  label(DIRTY);
  put(DIRTY);
  receive(DIRTY, 32);
  refuse(DIRTY, 32);
  digits(DIRTY, 3);
  squares(DIRTY, 3);
  init(DIRTY);
  clear(DIRTY);
  answer(DIRTY);
  soil();
  take();
  char word[16] = "hello";
  capital(word);
  shout(word);
  append(word, sizeof word);
  printf("%s %d\n", word, result());
}

// variants: O0 O2
// cmake: target_sources(app PRIVATE elsewhere.c)
// record:
// $ sensorium tree last; grep -oE -m1 '[0-9]{8}-[0-9]{6}-[0-9a-f]{6}' <(sensorium tree last) > a
// 2x total\(text=<output>, size=32\).* out: text="12.00"$
// + forward\(line=<output>\?, size=32\).* out: line="far"$
// + label\(s=<output>\).* out: s="new"$
// + put\(at=<output>\) -> 0x[0-9a-f]+ +out: at="ok"~$
// + receive\(into=<output>, capacity=32\) -> 3 +out: into="\\x01\\x00\\x02"~$
// + refuse\(out=<output>, size=32\) -> -1$
// + digits\(s=<output>, n=3\).* out: s="012"$
// + init\(r=record#\d+\{name=<output>, .* out: r->name="fresh", r->id=1$
// + clear\(t=text#\d+\{data=<output>,
// + capital\(s="hello"\).* out: s="Jello"$
// + shout\(s="Jello"\).* out: s="JELLO"$
// + append\(buffer="JELLO", size=16\).* out: buffer="JELLO!"$
// $ OTHER=1 cmake-sensorium run app && sensorium diff $(<a) last --values
// exit 1
// + ^  A: .* RETURN +result .*1$
// $ cmake-sensorium run --focus digits --focus put --focus total --focus take app && for f in digits take; do sensorium frame last --fn $f; done
// + packet="\\x01\\x00\\x02"~
// + s="01"~
// $ grep -rlE 'ZZZ|QQQ' "$SENSORIUM_DIR"
// exit 1

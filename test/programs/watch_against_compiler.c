// A seeded property: on generated predicates, `watch` holds at the calls where the compiler's own
// evaluation does. Operators are strung together without parentheses, so their order is tested too.
#include <stdio.h>

enum { kCalls = 12, kPredicates = 150 };

static unsigned long long seed = 20240229;
static int pick(int choices) {
  seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
  return (int)((seed >> 33) % (unsigned)choices);
}
#define PUT_ONE_OF(...)                                       \
  do {                                                        \
    static const char* const texts[] = {__VA_ARGS__};         \
    fputs(texts[pick(sizeof texts / sizeof *texts)], stdout); \
  } while (0)

static void put_expression(int depth);

static void put_operand(int depth) {
  if (pick(4) == 0) PUT_ONE_OF("!", "- ");
  const int form = depth == 0 ? 0 : pick(8);
  if (form < 5) {
    PUT_ONE_OF("a", "b", "c", "*p", "s.n", "s.v[1]", "s.v[c & 1]", "0", "3", "0x1f", "'a'");
    return;
  }
  fputs("(", stdout);
  if (form == 5) {
    put_expression(depth - 1);
  } else {
    put_operand(depth - 1);
    form == 6 ? fputs(" + b >> 1", stdout) : fputs(" / 2.0 <= x * 3", stdout);
  }
  fputs(")", stdout);
}

// Comparisons do not chain in a predicate, and no divisor may be zero.
static void put_expression(int depth) {
  int may_compare = 1;
  put_operand(depth);
  for (int operators = 1 + pick(3); operators > 0; --operators) {
    const int kind = pick(5);
    if (kind == 0) {
      PUT_ONE_OF(" / 3", " % 4", " / -2", " % -3", " / (b | 1)", " % (a | 1)", " * (c << 2)");
      continue;
    }
    if (kind == 1 && may_compare) {
      PUT_ONE_OF(" == ", " != ", " < ", " <= ", " > ", " >= ");
      may_compare = 0;
    } else if (kind == 2) {
      PUT_ONE_OF(" && ", " || ", " & ", " | ", " ^ ");
      may_compare = 1;
    } else {
      PUT_ONE_OF(" + ", " - ", " * ");
    }
    put_operand(depth);
  }
}

struct Pair {
  long n;
  long v[2];
};
int probe(long a, long b, char c, double x, const long* p, struct Pair s) { return 0; }

// Prints a program that prints each predicate after a 0 or a 1 for each call.
int main(void) {
  puts(
      "#include <stdio.h>\nstruct R { long a, b; char c; double x; long t; struct { long n, v[2]; "
      "} s; } rows[] = {");
  for (int call = 0; call < kCalls; ++call) {
    long n[8];
    for (int i = 0; i < 8; ++i) n[i] = pick(13) - 6;
    probe(n[0], n[1], (char)(n[2] + 6), n[3] / 4.0, &n[4], (struct Pair){n[5], {n[6], n[7]}});
    printf("{%ld, %ld, %ld, %ld / 4.0, %ld, {%ld, {%ld, %ld}}},\n", n[0], n[1], n[2] + 6, n[3],
           n[4], n[5], n[6], n[7]);
  }
  printf(
      "};\n#define T(e) for (struct R* r = rows; r != rows + %d; ++r) { long a = r->a, b = r->b, "
      "*p = &r->t;"
      " char c = r->c; double x = r->x; __auto_type s = r->s; putchar((e) ? '1' : '0'); } puts(\" "
      "\" #e);\n"
      "int main(void) {\n",
      kCalls);
  for (int i = 0; i < kPredicates; ++i) {
    fputs("T(", stdout);
    put_expression(2);
    puts(")");
  }
  puts("}");
}

// record: --retain all
// $ ./app > oracle.c && $(cmake-sensorium flags --compiler) -w -ftrapv oracle.c -o oracle && ./oracle > truths && sensorium grep last '' --fn probe --kind CALL | grep -oE '^e[0-9]+' > calls
// $ while read -r truth predicate; do hits=$(sensorium watch last --at probe --expr="$predicate"); seen=; for call in $(<calls); do [[ $hits == *"HIT   $call "* ]] && seen+=1 || seen+=0; done; [[ $seen == "$truth" && $hits == *"evaluated: 12 "* ]] && echo agrees || echo "differs: $predicate: $truth $hits"; done < truths
// - differs
// 150x ^agrees$

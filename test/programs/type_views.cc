// A project describes its own types in sensorium.toml.
namespace shop {
struct Name {
  const char* first;
  struct {
    short span;
  } impl;
};
}  // namespace shop
struct Old {
  const char* at;
  unsigned span;
};
template <typename T>
struct Row {
  T cells[4];
  int width;
};
struct Cents {
  int rounding;
  long amount;
};
struct Session {
  int cache[3];
  int id;
};
struct Reply {
  int status;
  union {
    long code;
    const char* body;
  };
};

void see(shop::Name name, Old old, Row<Cents> row, Session session, Reply reply) {}

int main() {
  see({"Ada Byron", {3}}, {"cut here", 3}, {{{1, 250}, {1, 99}}, 2}, {{}, 7},
      {200, {.body = "fine"}});
}

// record:
// $ sensorium frame last --fn see
// + args: name="Ada", old="cut", row=Row<Cents>\[2\]=\[250, 99\], session=Session\{id=7, \.\.\.\}, reply=Reply\{status=200, body="fine"\}$
// $ cmake-sensorium build
// - warning
// $ cmake-sensorium build --type-view Sesion:fields=id --type-view Row:value=width --type-view other::Name:value=first
// 2x has no effect
// + warning: the description of 'Sesion' has no effect
// + warning: the description of 'other::Name' has no effect
// $ sed -i 's/"width"/"size"/; s/404 = "code"/404 = "cause"/; s/"first"/"impl"/' ../sensorium.toml && cmake-sensorium build
// exit 2
// + description of 'Row<Cents>' does not fit: there is no member 'size' \(the members are cells, width\)
// + description of 'Reply' does not fit: it has no union with a member 'cause'
// + description of 'shop::Name' does not fit: 'impl' is not a pointer to, or an array of, characters

static int INNER(int n) { return n * n; }
extern "C" int entry(int n) { return INNER(n); }

inline int bundled(int n) { return n; }

int from_shared(int n) { return n * 20; }

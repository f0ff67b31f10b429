int from_archive(int n) { return n * 10; }

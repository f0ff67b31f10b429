static inline int percent(int part, int whole) { return part * 100 / whole; }

int wait(int ticks) { return ticks + 1; }

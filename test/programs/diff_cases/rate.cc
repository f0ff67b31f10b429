int rate(int cents) { return cents / 10; }

%%
bill:
  ITEMS { total = 70; }
  SPLIT { total = share(total, people); }
%%
static int share(int total, int people) {
  return total / people;
}

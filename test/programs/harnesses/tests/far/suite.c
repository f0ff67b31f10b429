void ones(void);
void sevens(void);
void nines(void);

void doubling(void) {
  ones();
  sevens();
  nines();
}

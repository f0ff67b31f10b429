#include <stdio.h>

int days_in(int month);

int main(void) {
  int month = 0;
  scanf("%d", &month);
  printf("month %d has %d days\n", month, days_in(month));
}

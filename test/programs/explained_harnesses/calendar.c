int days_in(int month) {
  int days = 30;
  if (month % 2 == 1) ++days;
  return days;
}

#include "../include/gauge.h"
#include "../third_party/borrowed.h"

int main(void) { return percent(3, 4) + borrowed(); }

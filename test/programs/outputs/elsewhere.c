#include <stdio.h>

void format_elsewhere(char* text, size_t size) { snprintf(text, size, "far"); }

#include "far.h"

const char* Far::what() const noexcept { return message.c_str(); }

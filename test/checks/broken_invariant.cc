#include "query/base/check.h"

int main(int argc, char** /*argv*/) { SENSORIUM_DCHECK(argc == 0); }

#include "query/base/programs.h"

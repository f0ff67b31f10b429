#include "query/base/digest.h"

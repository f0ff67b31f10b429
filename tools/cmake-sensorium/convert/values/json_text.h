#include "query/base/json_writer.h"

namespace sensorium::convert {
using JsonText = JsonWriter;
}

// The loader opens libraries for itself, past the view, so a program has to be told of the layer.
#pragma once

#include "query/base/process.h"

namespace sensorium::driver {

// Puts the layer's twin of each of the user's directories on a link's run path ahead of that path.
Arguments WithLayerOnRunPath(Arguments link, const fs::path& output);

}  // namespace sensorium::driver

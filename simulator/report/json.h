#pragma once

#include <nlohmann/json_fwd.hpp>

#include "simulator/report/comparison.h"

namespace heddle::simulator {

// docs/lab.md gives the layout. Scripts rely on its names.
nlohmann::ordered_json ToJson(const Comparison& comparison);

}  // namespace heddle::simulator

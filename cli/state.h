// `heddle state`: the store of a ResourceManager that is stopped.

#pragma once

#include <string>

#include "common/config.h"

namespace heddle::cli {

// Fails, after it has printed the rest, if a record is damaged.
Status ShowState(const Config& config, bool json);

Status RemoveFromState(const Config& config, const std::string& application);

}  // namespace heddle::cli

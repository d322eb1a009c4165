#pragma once

#include <string>
#include <vector>

#include "scheduler/capacity/mappings.h"

namespace heddle::scheduler {

// From the key that holds the JSON, or else from the one that names its file. `key` is set to that.
std::vector<Mappings::Rule> ReadJsonMappings(SettingsReader& reader, std::string& key);

}  // namespace heddle::scheduler

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "common/resource_types.h"
#include "common/status.h"
#include "simulator/workload.h"

namespace heddle::simulator {

// Reads workload files and traces, gzipped or not, into one workload. With no file it gives the
// built-in example. `seed` drives the generators. A fault is named by file and line, and what was
// read with a doubt is added to `warnings`.
//
// A trace may name no nodes, and then neither does the workload.
Result<Workload> ReadWorkload(const std::vector<std::filesystem::path>& files,
                              const ResourceTypes& types, uint64_t seed,
                              std::vector<std::string>& warnings);

}  // namespace heddle::simulator

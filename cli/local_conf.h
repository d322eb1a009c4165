#pragma once

#include "common/files.h"
#include "common/status.h"

namespace heddle::cli {

inline constexpr const char* kZooKeeperFile = "zoo.cfg";

// Where `heddle local` keeps its cluster unless told otherwise.
fs::path DefaultLocalFolder();

// Writes those site files that `folder`/conf lacks, with ports that are free now. The files are the
// user's from then on.
Status WriteLocalConf(const fs::path& folder, bool ha);

}  // namespace heddle::cli

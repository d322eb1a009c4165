#pragma once

#include "common/files.h"
#include "common/status.h"

namespace heddle::cli {

// Where `heddle local` keeps its cluster unless told otherwise.
fs::path DefaultLocalFolder();

// Writes those site files that `folder`/conf lacks, with ports that are free now. The files are the
// user's from then on.
Status WriteLocalConf(const fs::path& folder);

}  // namespace heddle::cli

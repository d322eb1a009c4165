#pragma once

#include <memory>

#include "nodemanager/localizer/source.h"

namespace heddle::nodemanager {

// HDFS through its REST API, as `user`. It asks each of `name_nodes` until one is active.
std::unique_ptr<Source> WebHdfs(std::vector<std::string> name_nodes, std::string user,
                                UnpackLimits limits);

}  // namespace heddle::nodemanager

#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "common/ids.h"
#include "common/resources.h"
#include "common/time.h"

namespace heddle::cluster {

// The include and exclude files. An entry is a host's name in lower case, its address, or a
// node's "host:port".
struct NodeLists {
  std::set<std::string> included;                           // If empty, all are.
  std::map<std::string, std::optional<Duration>> excluded;  // With the time that each may drain.
  Duration drain_timeout{};                                 // For the rest. Negative is for ever.
};

// From dynamic-resources.xml.
using NodeSizes = std::map<NodeId, Resources>;

}  // namespace heddle::cluster

#pragma once

#include "cluster/upkeep/node_lists.h"
#include "common/settings_reader.h"

namespace heddle::resourcemanager {

// What the site's files say of particular nodes.
struct NodeFiles {
  static NodeFiles Read(SettingsReader& reader);

  cluster::NodeLists lists;
  cluster::NodeSizes sizes;
  Status unread;  // A list that is missing counts as empty at start, but fails a refresh.
};

}  // namespace heddle::resourcemanager

// Where things go on a node's disks. The layout is Hadoop's, since frameworks rely on it:
//
//   <local>/filecache/<n>/                                 public files
//   <local>/usercache/<user>/filecache/<n>/                the user's files
//   <local>/usercache/<user>/appcache/<app>/               $LOCAL_DIRS; holds map output
//   <local>/usercache/<user>/appcache/<app>/filecache/<n>/
//   <local>/usercache/<user>/appcache/<app>/<container>/   the working folder
//   <local>/heddle-node/store, keepers, uploads            for the next daemon
//   <logs>/<app>/<container>/

#pragma once

#include <string>
#include <vector>

#include "common/files.h"
#include "common/ids.h"
#include "nodemanager/janitor.h"
#include "nodemanager/node_store.h"
#include "nodemanager/runtime/keepers.h"
#include "nodemanager/settings.h"

namespace heddle::nodemanager {

inline constexpr const char* kFileCache = "filecache";
inline constexpr const char* kUserCache = "usercache";

// These are relative to a local folder.
fs::path UserFolder(const std::string& user);
fs::path ApplicationFolder(const std::string& user, const ApplicationId& id);

// The local folder that an application's is in.
fs::path RootOf(const fs::path& application_folder);

// Makes the top folders, and keeps other daemons out of them for as long as the result is held.
// It can do without some of the disks.
Result<std::vector<UniqueFd>> ClaimFolders(const Settings& settings);

// Clears away what an earlier daemon left, apart from what `stored` has need of.
void SweepFolders(const Settings& settings, const NodeStore::Contents& stored,
                  const Keepers& keepers, Janitor& janitor);

}  // namespace heddle::nodemanager

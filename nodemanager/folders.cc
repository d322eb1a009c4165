#include "nodemanager/folders.h"

#include <set>

#include "common/keys.h"
#include "nodemanager/users/rights.h"
#include "rpc/convert.h"

namespace heddle::nodemanager {
namespace {

constexpr const char* kAppCache = "appcache";
constexpr std::string_view kLeftovers = "leftovers-";

// Goes through the caches of one local folder. What it does not know is renamed, so that new
// containers need not wait for the removal.
class Sweeper {
 public:
  Sweeper(const std::set<fs::path>& kept, Janitor& janitor, std::optional<Duration> delay)
      : kept_(kept), janitor_(janitor), delay_(delay) {}

  void Run(const fs::path& root) {
    Sweep(root / kFileCache);
    for (const std::string& user : ListFolder(root / kUserCache)) {
      Sweep(root / UserFolder(user) / kFileCache);
      const fs::path applications = root / UserFolder(user) / kAppCache;
      Sweep(applications);
      for (const std::string& name : ListFolder(applications)) {
        const fs::path own = applications / name;
        if (!kept_.contains(own)) continue;
        const ActAs owner(Rights::OfOwner(own));
        Sweep(own / kFileCache, own);
        Sweep(own, own, "container_");  // The rest is its own.
      }
    }
  }

 private:
  void Sweep(const fs::path& folder, const fs::path& top = {}, std::string_view prefix = "") {
    for (const std::string& name : ListFolder(folder)) {
      fs::path path = folder / name;
      if (!name.starts_with(kLeftovers)) {
        if (!name.starts_with(prefix) || kept_.contains(path)) continue;
        const fs::path aside =
            folder / fmt::format("{}{}-{}", kLeftovers, EpochMs(rpc::Now()), name);
        if (rename(path.c_str(), aside.c_str()) == 0) path = aside;
      }
      janitor_.Remove(path, delay_, top);
    }
  }

  const std::set<fs::path>& kept_;
  Janitor& janitor_;
  std::optional<Duration> delay_;
};

std::set<fs::path> FoldersInUse(const NodeStore::Contents& stored, const Keepers& keepers) {
  std::multimap<ApplicationId, ContainerId> launched;
  for (const kept::Container& container : stored.containers) {
    const ContainerId id = rpc::FromWire(container.grant().container_id());
    if (!container.has_exit() && keepers.Has(id)) launched.emplace(id.application(), id);
  }
  std::set<fs::path> folders;
  for (const kept::Copy& copy : stored.copies) folders.insert(copy.folder());
  for (const kept::Application& application : stored.applications) {
    const auto [first, last] = launched.equal_range(rpc::FromWire(application.id()));
    for (const fs::path folder : application.folders()) {
      folders.insert(folder);
      for (auto each = first; each != last; ++each)
        folders.insert(folder / each->second.ToString());
    }
  }
  return folders;
}

}  // namespace

fs::path UserFolder(const std::string& user) { return fs::path(kUserCache) / user; }

fs::path ApplicationFolder(const std::string& user, const ApplicationId& id) {
  return UserFolder(user) / kAppCache / id.ToString();
}

fs::path RootOf(const fs::path& application_folder) {
  return application_folder.parent_path().parent_path().parent_path().parent_path();
}

Result<std::vector<UniqueFd>> ClaimFolders(const Settings& settings) {
  std::vector<UniqueFd> locks;
  const auto claim = [&](const Key& key, const std::vector<fs::path>& folders, bool locks_them) {
    size_t failures = 0;
    for (const fs::path& folder : folders) {
      const Status made = MakeTrustedFolder(folder).In(key.name);
      if (made.code() == Code::kFailed && ++failures < folders.size()) continue;
      RETURN_IF_ERROR(made);
      if (!locks_them) continue;
      Result<UniqueFd> lock = LockFolder(folder);
      if (!lock.ok()) return lock.status().In(key.name);
      locks.push_back(std::move(*lock));
    }
    return Status();
  };
  RETURN_IF_ERROR(claim(keys::kLocalFolders, settings.local_folders, true));
  RETURN_IF_ERROR(claim(keys::kNodeStoreFolder, {settings.state_folder}, true));
  RETURN_IF_ERROR(claim(keys::kLogFolders, settings.log_folders, false));
  return locks;
}

void SweepFolders(const Settings& settings, const NodeStore::Contents& stored,
                  const Keepers& keepers, Janitor& janitor) {
  const std::set<fs::path> in_use = FoldersInUse(stored, keepers);
  Sweeper sweeper(in_use, janitor, settings.delete_delay);
  for (const fs::path& root : settings.local_folders) sweeper.Run(root);
}

}  // namespace heddle::nodemanager

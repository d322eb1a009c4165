#include "nodemanager/folders.h"

#include <set>

#include "common/keys.h"
#include "rpc/convert.h"

namespace heddle::nodemanager {
namespace {

constexpr const char* kAppCache = "appcache";
constexpr std::string_view kLeftovers = "leftovers-";

// Goes through the caches of one local folder. What it does not know is moved aside, so that new
// containers need not wait for the removal.
class Sweeper {
 public:
  Sweeper(const fs::path& root, const std::set<fs::path>& kept)
      : root_(root),
        kept_(kept),
        aside_(root / fmt::format("{}{}", kLeftovers, EpochMs(rpc::Now()))) {}

  Status Run() {
    RETURN_IF_ERROR(Sweep(root_ / kFileCache));
    for (const std::string& user : ListFolder(root_ / kUserCache)) {
      RETURN_IF_ERROR(Sweep(root_ / UserFolder(user) / kFileCache));
      const fs::path applications = root_ / UserFolder(user) / kAppCache;
      RETURN_IF_ERROR(Sweep(applications));
      for (const std::string& name : ListFolder(applications)) {
        RETURN_IF_ERROR(Sweep(applications / name / kFileCache));
        RETURN_IF_ERROR(Sweep(applications / name, "container_"));  // The rest is its own.
      }
    }
    return {};
  }

 private:
  Status Sweep(const fs::path& folder, std::string_view prefix = "") {
    for (const std::string& name : ListFolder(folder)) {
      if (!name.starts_with(prefix) || kept_.contains(folder / name)) continue;
      RETURN_IF_ERROR(MakeFolder(aside_));
      std::error_code error;
      // A folder must be writable to get another parent.
      if (fs::is_directory(fs::symlink_status(folder / name, error))) {
        fs::permissions(folder / name, fs::perms::owner_all, fs::perm_options::add, error);
      }
      fs::rename(folder / name, aside_ / fmt::format("{}-{}", ++count_, name), error);
      RETURN_IF_ERROR(SystemError(error, "clear away " + (folder / name).string()));
    }
    return {};
  }

  const fs::path& root_;
  const std::set<fs::path>& kept_;
  fs::path aside_;
  int count_ = 0;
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

// The time since anything was written in the logs of an application.
Duration IdleTime(const fs::path& logs) {
  std::error_code error;
  fs::file_time_type newest = fs::last_write_time(logs, error);
  for (fs::recursive_directory_iterator entry(logs, error), end; entry != end;
       entry.increment(error)) {
    newest = std::max(newest, entry->last_write_time(error));
  }
  return error ? Duration::zero()
               : std::chrono::floor<Duration>(fs::file_time_type::clock::now() - newest);
}

}  // namespace

fs::path UserFolder(const std::string& user) { return fs::path(kUserCache) / user; }

fs::path ApplicationFolder(const std::string& user, const ApplicationId& id) {
  return UserFolder(user) / kAppCache / id.ToString();
}

fs::path LogFolder(const Settings& settings, const ContainerId& id) {
  const std::vector<fs::path>& roots = settings.log_folders;
  return roots[static_cast<size_t>(id.number) % roots.size()] / id.application().ToString() /
         id.ToString();
}

Result<std::vector<UniqueFd>> ClaimFolders(const Settings& settings) {
  std::vector<UniqueFd> locks;
  const auto claim = [&](const fs::path& folder) -> Status {
    RETURN_IF_ERROR(MakeTrustedFolder(folder));
    ASSIGN_OR_RETURN(UniqueFd lock, LockFolder(folder));
    locks.push_back(std::move(lock));
    return {};
  };
  for (const fs::path& folder : settings.local_folders) {
    RETURN_IF_ERROR(claim(folder).In(keys::kLocalFolders.name));
  }
  RETURN_IF_ERROR(claim(settings.state_folder).In(keys::kNodeStoreFolder.name));
  for (const fs::path& folder : settings.log_folders) {
    RETURN_IF_ERROR(MakeTrustedFolder(folder).In(keys::kLogFolders.name));
  }
  return locks;
}

Status SweepFolders(const Settings& settings, const NodeStore::Contents& stored,
                    const Keepers& keepers, Janitor& janitor) {
  const std::set<fs::path> in_use = FoldersInUse(stored, keepers);
  for (const fs::path& root : settings.local_folders) {
    RETURN_IF_ERROR(Sweeper(root, in_use).Run().In(keys::kLocalFolders.name));
    for (const std::string& name : ListFolder(root)) {
      if (name.starts_with(kLeftovers)) janitor.Remove(root / name, settings.delete_delay);
    }
  }
  std::set<ApplicationId> live;
  for (const kept::Application& each : stored.applications) live.insert(rpc::FromWire(each.id()));
  for (const fs::path& folder : settings.log_folders) {
    for (const std::string& name : ListFolder(folder)) {
      // Newer ones stay until a later start, since their applications may be running still.
      const Result<ApplicationId> id = ApplicationId::Parse(name);
      if (id.ok() && !live.contains(*id) && IdleTime(folder / name) > settings.log_retention) {
        janitor.Remove(folder / name);
      }
    }
  }
  return {};
}

}  // namespace heddle::nodemanager

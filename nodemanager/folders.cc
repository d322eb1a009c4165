#include "nodemanager/folders.h"

#include "common/keys.h"

namespace heddle::nodemanager {
namespace {

constexpr std::string_view kLeftoverMark = ".leftover-";

// The caches are moved aside first, so that new containers need not wait for the removal.
Status ClearCaches(const fs::path& folder, const Settings& settings, Janitor& janitor) {
  for (const std::string cache : {kFileCache, kUserCache}) {
    const std::string aside = fmt::format("{}{}", cache, kLeftoverMark);
    std::error_code error;
    if (fs::exists(folder / cache, error)) {
      fs::rename(folder / cache, folder / (aside + std::to_string(EpochMs(rpc::Now()))), error);
    }
    RETURN_IF_ERROR(SystemError(error, "clear " + (folder / cache).string()));
    RETURN_IF_ERROR(MakeFolder(folder / cache));
    for (const std::string& name : ListFolder(folder)) {
      if (name.starts_with(aside)) janitor.Remove(folder / name, settings.delete_delay);
    }
  }
  return {};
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
  return UserFolder(user) / "appcache" / id.ToString();
}

fs::path LogFolder(const Settings& settings, const ContainerId& id) {
  const std::vector<fs::path>& roots = settings.log_folders;
  return roots[static_cast<size_t>(id.number) % roots.size()] / id.application().ToString() /
         id.ToString();
}

Result<std::vector<UniqueFd>> ClaimFolders(const Settings& settings, Janitor& janitor) {
  std::vector<UniqueFd> locks;
  for (const fs::path& folder : settings.local_folders) {
    const std::string_view key = keys::kLocalFolders.name;
    RETURN_IF_ERROR(MakeTrustedFolder(folder).In(key));
    Result<UniqueFd> lock = LockFolder(folder);
    RETURN_IF_ERROR(lock.status().In(key));
    locks.push_back(std::move(*lock));
    RETURN_IF_ERROR(ClearCaches(folder, settings, janitor).In(key));
  }
  for (const fs::path& folder : settings.log_folders) {
    RETURN_IF_ERROR(MakeTrustedFolder(folder).In(keys::kLogFolders.name));
    for (const std::string& name : ListFolder(folder)) {
      // Newer ones stay until a later start, since their applications may be running still.
      if (ApplicationId::Parse(name).ok() && IdleTime(folder / name) > settings.log_retention) {
        janitor.Remove(folder / name);
      }
    }
  }
  return locks;
}

}  // namespace heddle::nodemanager

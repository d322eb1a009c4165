#include "nodemanager/logs/log_folder.h"

#include <algorithm>

#include "nodemanager/users/rights.h"

namespace heddle::nodemanager {

std::optional<LogFolder> LogFolder::Find(std::span<const fs::path> roots, const ContainerId& id) {
  for (const fs::path& root : roots) {
    LogFolder folder{root, id};
    if (struct stat info{}; lstat(folder.path().c_str(), &info) == 0) return folder;
  }
  return std::nullopt;
}

std::vector<LogFolder> LogFolder::All(std::span<const fs::path> roots, const ApplicationId& id) {
  std::vector<LogFolder> folders;
  for (const fs::path& root : roots) {
    for (const std::string& name : ListFolder(root / id.ToString())) {
      const Result<ContainerId> container = ContainerId::Parse(name);
      if (container.ok() && container->application() == id) folders.push_back({root, *container});
    }
  }
  std::ranges::sort(folders, {}, &LogFolder::id);
  return folders;
}

std::vector<std::string> LogFolder::Names() const {
  const ActAs owner(Rights::OfOwner(top()));
  return ListFolder(path());
}

Result<OpenedFile> LogFolder::Open(const std::string& name) const {
  if (!StaysInside(name)) return Status(Code::kInvalid, "That is not the name of a log file");
  const ActAs owner(Rights::OfOwner(top()));
  return OpenRegularFileIn(top(), fs::path(id.ToString()) / name);
}

int64_t LogFolder::Bytes() const {
  const ActAs owner(Rights::OfOwner(top()));
  int64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(path(), fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    if (struct stat info{}; lstat(entry->path().c_str(), &info) == 0) bytes += info.st_size;
  }
  return bytes;
}

}  // namespace heddle::nodemanager

#include "common/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace heddle {

UniqueFd::~UniqueFd() {
  if (valid()) close(fd_);
}

Result<UniqueFd> Open(const fs::path& path, int flags) {
  UniqueFd fd(open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!fd.valid()) return ErrnoError("open " + path.string());
  return fd;
}

Result<OpenedFile> OpenRegularFile(const fs::path& path) {
  return OpenRegularFileIn(path.parent_path() / ".", path.filename());
}

Result<OpenedFile> OpenRegularFileIn(const fs::path& folder, const fs::path& relative) {
  const auto path = [&] { return (folder / relative).lexically_normal().string(); };
  UniqueFd fd(open(folder.c_str(), O_PATH | O_CLOEXEC));
  for (auto part = relative.begin(); fd.valid() && part != relative.end();) {
    const char* name = part->c_str();
    const int kind = ++part == relative.end() ? O_RDONLY | O_NONBLOCK : O_PATH | O_DIRECTORY;
    fd = UniqueFd(openat(fd.get(), name, kind | O_NOFOLLOW | O_CLOEXEC));
  }
  if (!fd.valid()) return ErrnoError("open " + path());
  struct stat info {};
  if (fstat(fd.get(), &info) != 0 || !S_ISREG(info.st_mode)) {
    return Error(Code::kFailed, "{} is not a regular file", path());
  }
  return OpenedFile{std::move(fd), static_cast<uint64_t>(info.st_size)};
}

Result<std::string> ReadFile(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  RETURN_IF_ERROR(SystemError(error, "read " + path.string()));
  ASSIGN_OR_RETURN(const OpenedFile file, OpenRegularFile(real));
  return ReadAt(file.fd, 0, file.size);
}

Result<std::string> ReadAt(const UniqueFd& file, uint64_t offset, size_t max_bytes) {
  std::string bytes(max_bytes, '\0');
  const ssize_t size = pread(file.get(), bytes.data(), max_bytes, static_cast<off_t>(offset));
  if (size < 0) return ErrnoError("read");
  bytes.resize(size);
  return bytes;
}

Status WriteAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return ErrnoError("write");
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return {};
}

Status WriteFile(const fs::path& path, std::string_view content) {
  ASSIGN_OR_RETURN(const UniqueFd file, Open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW));
  return WriteAll(file.get(), content).In(path.string());
}

bool StaysInside(const fs::path& path) {
  return path.is_relative() && path.native().find('\0') == std::string::npos &&
         std::find(path.begin(), path.end(), "..") == path.end();
}

Status MakeFolder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return SystemError(error, "create the folder " + path.string());
}

Status MakeTrustedFolder(const fs::path& path) {
  RETURN_IF_ERROR(MakeFolder(path));
  // Root may work in any user's home, so only a place where all can write is suspect: whoever came
  // first there owns the name.
  bool parent_is_shared = false;
  fs::path walked;
  for (const fs::path& part : fs::absolute(path)) {
    walked /= part;
    struct stat info {};
    if (lstat(walked.c_str(), &info) != 0) return ErrnoError("examine " + walked.string());
    if (parent_is_shared && info.st_uid != geteuid() && info.st_uid != 0) {
      return Error(Code::kDenied,
                   "{} belongs to another account (uid {}), which could replace what is kept in "
                   "it. Remove it, or choose another folder",
                   walked.string(), info.st_uid);
    }
    parent_is_shared = stat(walked.c_str(), &info) != 0 || (info.st_mode & S_IWOTH) != 0;
  }
  return {};
}

Result<UniqueFd> LockFolder(const fs::path& path) {
  ASSIGN_OR_RETURN(UniqueFd folder, Open(path, O_RDONLY | O_DIRECTORY));
  if (flock(folder.get(), LOCK_EX | LOCK_NB) == 0) return folder;
  if (errno != EWOULDBLOCK) return ErrnoError("lock " + path.string());
  return Error(Code::kUnavailable, "{} is in use by another Heddle process", path.string());
}

std::vector<std::string> ListFolder(const fs::path& path) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

Status RemoveTree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error == std::errc::permission_denied) {
    for (std::vector<fs::path> pending = {path}; !pending.empty();) {
      const fs::path next = std::move(pending.back());
      pending.pop_back();
      if (!fs::is_directory(fs::symlink_status(next, error))) continue;
      fs::permissions(next, fs::perms::owner_all, error);
      for (const std::string& name : ListFolder(next)) pending.push_back(next / name);
    }
    fs::remove_all(path, error);
  }
  return SystemError(error, "remove " + path.string());
}

}  // namespace heddle

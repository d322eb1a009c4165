// Files and folders, with failures that name the path.

#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/status.h"

namespace heddle {

namespace fs = std::filesystem;

// Owns a file descriptor.
class UniqueFd {
 public:
  UniqueFd() = default;
  explicit UniqueFd(int fd) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(other.Release()) {}
  UniqueFd& operator=(UniqueFd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~UniqueFd();

  bool valid() const { return fd_ >= 0; }
  int get() const { return fd_; }
  int Release() { return std::exchange(fd_, -1); }

 private:
  int fd_ = -1;
};

// open(2), closed on exec. A new file is private to this user.
Result<UniqueFd> Open(const fs::path& path, int flags);

struct OpenedFile {
  UniqueFd fd;
  uint64_t size = 0;
};

// For reading what a container wrote: refuses a link, a pipe or a device, and never blocks.
Result<OpenedFile> OpenRegularFile(const fs::path& path);
// The same, and it follows no link on the way from `folder` either.
Result<OpenedFile> OpenRegularFileIn(const fs::path& folder, const fs::path& relative);

// The whole of a file that an operator has written. It may be a link.
Result<std::string> ReadFile(const fs::path& path);

// Fewer than `max_bytes` come back only at the end of the file.
Result<std::string> ReadAt(const UniqueFd& file, uint64_t offset, size_t max_bytes);

Status WriteAll(int fd, std::string_view bytes);

// Creates or replaces a file.
Status WriteFile(const fs::path& path, std::string_view content);

// Whether `path`, put after a folder's, names something in that folder, links aside.
bool StaysInside(const fs::path& path);

// Creates a folder and its parents, if need be.
Status MakeFolder(const fs::path& path);

// The same, and fails if another account could swap the folder for one of its own.
Status MakeTrustedFolder(const fs::path& path);

// Keeps other Heddle processes out of a folder until the result is closed.
Result<UniqueFd> LockFolder(const fs::path& path);

// The names in a folder, sorted. A folder that cannot be read has none.
std::vector<std::string> ListFolder(const fs::path& path);

// Removes a file or a folder, read-only parts included. Follows no link.
Status RemoveTree(const fs::path& path);

}  // namespace heddle

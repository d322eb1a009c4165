#include "nodemanager/localizer/fetch.h"

#include <sys/stat.h>

#include <algorithm>

#include <re2/re2.h>

#include "common/container_files.h"
#include "common/text.h"

namespace heddle::nodemanager {
namespace {

// A public copy is shared between users, so its source must be no secret from any of them.
bool IsReadableByAll(const fs::path& source, const struct stat& info) {
  if ((info.st_mode & S_IROTH) == 0) return false;
  for (fs::path folder = source; folder.has_relative_path();) {
    folder = folder.parent_path();
    struct stat parent {};
    if (stat(folder.c_str(), &parent) != 0 || (parent.st_mode & S_IXOTH) == 0) return false;
  }
  return true;
}

Status CheckSource(const Resource& resource) {
  if (resource.scheme != "file" && !resource.scheme.empty()) {
    return {Code::kUnsupported, "Heddle localizes only file:// URLs"};
  }
  if (!resource.source.starts_with('/') || !StaysInside(fs::path(resource.source).filename())) {
    return {Code::kInvalid, "The path is not an absolute one that ends in a name"};
  }
  struct stat info {};
  if (stat(resource.source.c_str(), &info) != 0) {
    return errno == ENOENT ? Status(Code::kFailed, "It does not exist") : ErrnoError("read it");
  }
  if (!S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode)) {
    return {Code::kInvalid, "It is neither a file nor a folder"};
  }
  // Older JVMs see only whole seconds.
  const int64_t whole_ms = info.st_mtim.tv_sec * 1000;
  const int64_t changed_ms = whole_ms + info.st_mtim.tv_nsec / 1'000'000;
  const int64_t expected_ms = resource.timestamp_ms.value_or(changed_ms);
  if (expected_ms != changed_ms && expected_ms != whole_ms) {
    return Error(Code::kFailed, "It changed on src filesystem (expected time {}, was {})",
                 expected_ms, changed_ms);
  }
  if (resource.visibility == hadoop::PUBLIC && !IsReadableByAll(resource.source, info)) {
    return {Code::kDenied, "It is not publicly accessible, so it cannot be a public resource"};
  }
  return {};
}

// Links in the source are followed. The kernel ends a loop of them with an error.
Status Copy(const fs::path& source, const fs::path& destination, const std::stop_token& stop) {
  if (stop.stop_requested()) return {Code::kAborted, "The node is shutting down"};
  std::error_code error;
  if (!fs::is_directory(source, error)) {
    fs::copy_file(source, destination, error);
    return SystemError(error, "copy " + source.string());
  }
  // Otherwise the copy would go on to copy itself.
  if (StaysInside(fs::relative(destination, source, error))) {
    return Error(Code::kInvalid, "{} holds the node's own cache", source.string());
  }
  const fs::directory_iterator readable(source, error);
  RETURN_IF_ERROR(SystemError(error, "list " + source.string()));
  RETURN_IF_ERROR(MakeFolder(destination));
  for (const std::string& name : ListFolder(source)) {
    if (name.starts_with('.') && name.ends_with(".crc")) continue;  // Hadoop's hidden checksums.
    RETURN_IF_ERROR(Copy(source / name, destination / name, stop));
  }
  return {};
}

Status Place(const Resource& resource, const fs::path& destination, const UnpackLimits& limits) {
  const fs::path source = resource.source;
  if (resource.type == hadoop::FILE || !IsArchiveName(source)) {
    return Copy(source, destination, limits.stop);
  }
  if (resource.type == hadoop::ARCHIVE || !ToLower(resource.source).ends_with(".jar")) {
    return Unpack(source, destination, limits, [](const std::string&) { return true; });
  }
  const RE2 pattern(resource.pattern.value_or(".*"), RE2::Quiet);
  if (!pattern.ok()) return Error(Code::kInvalid, "Its pattern is not valid: {}", pattern.error());
  RETURN_IF_ERROR(Unpack(source, destination, limits,
                         [&](const std::string& entry) { return RE2::FullMatch(entry, pattern); }));
  // MapReduce's class path has job.jar/job.jar. An entry of that name gives way.
  RETURN_IF_ERROR(RemoveTree(destination / source.filename()));
  return Copy(source, destination / source.filename(), limits.stop);
}

// Sets the modes beneath `path`, and returns the bytes there.
Result<int64_t> Seal(const fs::path& path, bool is_public) {
  struct stat info {};
  if (lstat(path.c_str(), &info) != 0) return ErrnoError("examine " + path.string());
  int64_t bytes = std::max(info.st_size, kBlockBytes);
  if (S_ISLNK(info.st_mode)) return bytes;
  const mode_t mode = (is_public ? 0555 : 0500) | (S_ISDIR(info.st_mode) ? S_IWUSR : 0);
  if (chmod(path.c_str(), mode) != 0) return ErrnoError("set the mode of " + path.string());
  if (!S_ISDIR(info.st_mode)) return bytes;
  for (const std::string& name : ListFolder(path)) {
    ASSIGN_OR_RETURN(const int64_t more, Seal(path / name, is_public));
    bytes += more;
  }
  return bytes;
}

}  // namespace

Result<int64_t> Fetch(const Resource& resource, const fs::path& destination,
                      const UnpackLimits& limits) {
  const std::string context =
      fmt::format("Cannot localize {}:{}", resource.scheme, Truncate(resource.source, 4096));
  RETURN_IF_ERROR(CheckSource(resource).In(context));
  RETURN_IF_ERROR(MakeFolder(destination.parent_path()).In(context));
  RETURN_IF_ERROR(Place(resource, destination, limits).In(context));
  return Seal(destination, resource.visibility == hadoop::PUBLIC);
}

}  // namespace heddle::nodemanager

#include "nodemanager/localizer/fetch.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>

#include <re2/re2.h>

#include "common/container_files.h"
#include "common/text.h"
#include "common/time.h"

namespace heddle::nodemanager {
namespace {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

// They add up to more than a NameNode's failover takes.
constexpr auto kRetryDelays = std::to_array<Duration>({100ms, 1s, 2s, 4s, 8s, 15s, 15s});
constexpr int kMaxDepth = 100;

// A public copy is shared between users, so its source must be no secret from any of them.
Status CheckPublic(Source& source, const fs::path& path, const SourceEntry& entry) {
  bool is_public = (entry.others_may & SourceEntry::kRead) != 0;
  for (fs::path folder = path; is_public && folder.has_relative_path();) {
    folder = folder.parent_path();
    ASSIGN_OR_RETURN(const SourceEntry parent, source.Examine(folder));
    is_public = (parent.others_may & SourceEntry::kEnter) != 0;
  }
  if (is_public) return {};
  return {Code::kDenied, "It is not publicly accessible, so it cannot be a public resource"};
}

Result<SourceEntry> CheckSource(Source& source, const Resource& resource) {
  ASSIGN_OR_RETURN(SourceEntry entry, source.Examine(resource.source));
  const std::optional<int64_t> changed_ms = entry.changed_ms;
  const std::optional<int64_t> expected_ms = resource.timestamp_ms;
  // Older JVMs see only whole seconds.
  if (changed_ms && expected_ms && expected_ms != changed_ms &&
      expected_ms != *changed_ms / 1000 * 1000) {
    return Error(Code::kFailed, "It changed on src filesystem (expected time {}, was {})",
                 *expected_ms, *changed_ms);
  }
  if (resource.visibility == hadoop::PUBLIC)
    RETURN_IF_ERROR(CheckPublic(source, resource.source, entry));
  return entry;
}

Status Copy(Source& source, const fs::path& path, const SourceEntry& entry,
            const fs::path& destination, const std::stop_token& stop, int depth = 0) {
  if (stop.stop_requested()) return {Code::kAborted, "The node is shutting down"};
  if (!entry.is_folder) return source.Read(path, entry, destination);
  // Otherwise the copy would go on to copy itself.
  std::error_code error;
  if (source.is_local() && StaysInside(fs::relative(destination, path, error))) {
    return Error(Code::kInvalid, "{} holds the node's own cache", path.string());
  }
  if (depth == kMaxDepth) return Error(Code::kInvalid, "Its folders nest over {} deep", kMaxDepth);
  ASSIGN_OR_RETURN(const std::vector<SourceEntry> children, source.List(path));
  RETURN_IF_ERROR(MakeFolder(destination));
  for (const SourceEntry& child : children) {
    if (child.name.empty() || !StaysInside(child.name))
      return {Code::kInvalid, "Its listing has a bad name"};
    RETURN_IF_ERROR(
        Copy(source, path / child.name, child, destination / child.name, stop, depth + 1));
  }
  return {};
}

Status Expand(const Resource& resource, const fs::path& archive, const fs::path& destination,
              const UnpackLimits& limits) {
  if (resource.type == hadoop::ARCHIVE || !ToLower(resource.source).ends_with(".jar")) {
    return Unpack(archive, destination, limits, [](const std::string&) { return true; });
  }
  const RE2 pattern(resource.pattern.value_or(".*"), RE2::Quiet);
  if (!pattern.ok()) return Error(Code::kInvalid, "Its pattern is not valid: {}", pattern.error());
  RETURN_IF_ERROR(Unpack(archive, destination, limits,
                         [&](const std::string& entry) { return RE2::FullMatch(entry, pattern); }));
  // MapReduce's class path has job.jar/job.jar. An entry of that name gives way.
  const fs::path jar = destination / fs::path(resource.source).filename();
  RETURN_IF_ERROR(RemoveTree(jar));
  std::error_code error;
  fs::copy_file(archive, jar, error);
  return SystemError(error, "copy " + resource.source);
}

Status Place(Source& source, const Resource& resource, const fs::path& destination,
             const UnpackLimits& limits) {
  ASSIGN_OR_RETURN(const SourceEntry entry, CheckSource(source, resource));
  RETURN_IF_ERROR(RemoveTree(destination));  // What an earlier try has left.
  RETURN_IF_ERROR(MakeFolder(destination.parent_path()));
  if (resource.type == hadoop::FILE || entry.is_folder || !IsArchiveName(resource.source)) {
    return Copy(source, resource.source, entry, destination, limits.stop);
  }
  if (source.is_local()) return Expand(resource, resource.source, destination, limits);
  // A zip's directory is at its end, so it is unpacked only once all of it is here.
  const fs::path archive = destination.parent_path() / "download";
  RETURN_IF_ERROR(source.Read(resource.source, entry, archive));
  RETURN_IF_ERROR(Expand(resource, archive, destination, limits));
  return RemoveTree(archive);
}

Status PlaceWithRetries(const Resource& resource, const SourceUser& user,
                        const fs::path& destination, const SourceSettings& settings,
                        const UnpackLimits& limits) {
  if (!resource.source.starts_with('/') || !StaysInside(fs::path(resource.source).filename()) ||
      fs::path(resource.source).filename() == ".") {
    return {Code::kInvalid, "The path is not an absolute one that ends in a name"};
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Source> source,
                   OpenSource(resource, user, settings, limits));
  Status status = Place(*source, resource, destination, limits);
  for (const Duration delay : kRetryDelays) {
    if (status.code() != Code::kUnavailable) break;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, limits.stop, delay, [] { return false; });
    if (!limits.stop.stop_requested()) status = Place(*source, resource, destination, limits);
  }
  return status;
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

Result<int64_t> Fetch(const Resource& asked, const SourceUser& user, const fs::path& destination,
                      const SourceSettings& settings, const UnpackLimits& limits) {
  const ActAs owner(user.rights);
  const Resource resource = settings.name_nodes.Qualify(asked);
  Resource shown = resource;
  shown.user_info.clear();  // It may be a password.
  const std::string url =
      (resource.host.empty() ? resource.scheme + ":" : shown.Origin()) + resource.source;
  RETURN_IF_ERROR(PlaceWithRetries(resource, user, destination, settings, limits)
                      .In("Cannot localize " + Truncate(url, 4096)));
  return Seal(destination, resource.visibility == hadoop::PUBLIC);
}

}  // namespace heddle::nodemanager

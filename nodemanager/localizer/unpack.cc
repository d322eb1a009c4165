// libarchive reads, but the writing is done here: its own writer changes the umask and the working
// folder of the whole process, which other threads are using.

#include "nodemanager/localizer/unpack.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <map>
#include <memory>
#include <thread>

#include <archive.h>
#include <archive_entry.h>

#include "common/keys.h"
#include "common/text.h"

namespace heddle::nodemanager {
namespace {

constexpr size_t kBufferBytes = 256 << 10;

// A large zip is shared among threads, as each entry can be reached without reading the others.
constexpr uintmax_t kBytesPerLane = 8 << 20;
constexpr uintmax_t kMaxLanes = 4;

using Links = std::map<fs::path, std::string>;

// What the lanes of one archive share.
struct Job {
  const fs::path& archive;
  const fs::path& folder;
  const UnpackLimits& limits;
  const std::function<bool(const std::string&)>& wanted;
  size_t lanes = 1;
  std::atomic<int64_t> spent_bytes = 0;
};

class Unpacker {
 public:
  explicit Unpacker(Job& job) : job_(job) {
    archive_read_support_format_zip(reader_.get());
    archive_read_support_format_tar(reader_.get());
    archive_read_support_filter_gzip(reader_.get());
    is_open_ =
        archive_read_open_filename(reader_.get(), job.archive.c_str(), kBufferBytes) == ARCHIVE_OK;
  }

  bool IsZip() && {
    archive_entry* entry = nullptr;
    return is_open_ && archive_read_next_header(reader_.get(), &entry) == ARCHIVE_OK &&
           (archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
  }

  // Returns the links that are left to make.
  Result<Links> Run(size_t lane) && {
    if (!is_open_) return ReadError();
    archive_entry* entry = nullptr;
    for (int code = 0; (code = archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF;) {
      const char* name = code < ARCHIVE_WARN ? nullptr : archive_entry_pathname(entry);
      if (name == nullptr) return ReadError();
      // Entries of one name are in one lane, so the last of them wins.
      if (hash_value(fs::path(name).filename()) % job_.lanes != lane) continue;
      RETURN_IF_ERROR(Spend(kBlockBytes));
      if (job_.wanted(name)) RETURN_IF_ERROR(Extract(entry).In(Truncate(name, 200)));
    }
    return std::move(links_);
  }

 private:
  Status ReadError() const {
    const char* message = archive_error_string(reader_.get());
    return Error(Code::kInvalid, "The archive is damaged: {}", message == nullptr ? "" : message);
  }

  Status Spend(int64_t bytes) {
    if (job_.limits.stop.stop_requested()) return {Code::kAborted, "The node is shutting down"};
    job_.spent_bytes += bytes;
    if (job_.spent_bytes <= job_.limits.max_bytes) return {};
    return Error(Code::kInvalid, "The archive unpacks to over {} bytes, the limit that {} sets",
                 job_.limits.max_bytes, keys::kMaxUnpackedSize.name);
  }

  Result<fs::path> Inside(const fs::path& name) const {
    if (name == "/") return job_.folder;  // Some jars have such an entry.
    if (StaysInside(name)) return (job_.folder / name).lexically_normal();
    return Status(Code::kInvalid, "This entry would be outside the archive's folder");
  }

  Status Extract(archive_entry* entry) {
    ASSIGN_OR_RETURN(const fs::path path, Inside(archive_entry_pathname(entry)));
    if (archive_entry_filetype(entry) == AE_IFDIR) return MakeFolder(path);
    RETURN_IF_ERROR(MakeFolder(path.parent_path()));
    if (const char* target = archive_entry_symlink(entry)) {
      links_[path] = target;
    } else if (const char* twin = archive_entry_hardlink(entry)) {
      ASSIGN_OR_RETURN(const fs::path existing, Inside(twin));
      return Duplicate(existing, path);
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      return WriteEntry(entry, path);
    }
    return {};  // Devices and pipes are left out.
  }

  Status Duplicate(const fs::path& existing, const fs::path& path) {
    std::error_code error;
    if (links_.contains(existing)) {
      links_[path] = links_[existing];
    } else if (existing != path) {
      fs::create_hard_link(existing, path, error);
    }
    return SystemError(error, "make a hard link");
  }

  Status WriteEntry(archive_entry* entry, const fs::path& path) {
    ASSIGN_OR_RETURN(const UniqueFd file, Open(path, O_WRONLY | O_CREAT | O_TRUNC));
    while (const ssize_t size = archive_read_data(reader_.get(), buffer_.data(), buffer_.size())) {
      if (size < 0) return ReadError();
      RETURN_IF_ERROR(Spend(size));
      RETURN_IF_ERROR(WriteAll(file.get(), std::string_view(buffer_).substr(0, size)));
    }
    // Python compares it with the time in its compiled files.
    const timespec changed{.tv_sec = archive_entry_mtime(entry)};
    futimens(file.get(), std::array{changed, changed}.data());
    return {};
  }

  Job& job_;
  bool is_open_ = false;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(),
                                                                 archive_read_free};
  std::string buffer_ = std::string(kBufferBytes, '\0');
  Links links_;
};

}  // namespace

Status Unpack(const fs::path& archive, const fs::path& folder, const UnpackLimits& limits,
              const std::function<bool(const std::string&)>& wanted) {
  Job job{archive, folder, limits, wanted};
  std::error_code error;
  const uintmax_t lanes = std::min({fs::file_size(archive, error) / kBytesPerLane, kMaxLanes,
                                    uintmax_t{std::thread::hardware_concurrency()}});
  if (lanes > 1 && Unpacker(job).IsZip()) job.lanes = lanes;
  RETURN_IF_ERROR(MakeFolder(folder));

  // A new thread has the rights of the one that starts it.
  std::vector<std::future<Result<Links>>> outcomes;
  for (size_t lane = 0; lane < job.lanes; ++lane) {
    outcomes.push_back(std::async(lane == 0 ? std::launch::deferred : std::launch::async,
                                  [&job, lane] { return Unpacker(job).Run(lane); }));
  }
  Links links;
  for (std::future<Result<Links>>& outcome : outcomes) {
    ASSIGN_OR_RETURN(Links more, outcome.get());
    links.merge(more);
  }
  // Links are made last, so that no other entry can be written through one.
  for (const auto& [link, target] : links) {
    fs::create_symlink(target, link, error);
    RETURN_IF_ERROR(
        SystemError(error, "make the link " + link.lexically_relative(folder).string()));
  }
  return {};
}

}  // namespace heddle::nodemanager

// libarchive reads, but the writing is done here: its own writer changes the umask and the working
// folder of the whole process, which other threads are using.

#include "nodemanager/localizer/unpack.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <map>
#include <memory>

#include <archive.h>
#include <archive_entry.h>

#include "common/keys.h"
#include "common/text.h"

namespace heddle::nodemanager {
namespace {

constexpr size_t kBufferBytes = 256 << 10;

class Unpacker {
 public:
  Unpacker(fs::path folder, const UnpackLimits& limits)
      : folder_(std::move(folder)), limits_(limits) {}

  Status Run(const fs::path& path, const std::function<bool(const std::string&)>& wanted) {
    archive_read_support_format_zip(reader_.get());
    archive_read_support_format_tar(reader_.get());
    archive_read_support_filter_gzip(reader_.get());
    if (archive_read_open_filename(reader_.get(), path.c_str(), kBufferBytes) != ARCHIVE_OK) {
      return ReadError();
    }
    RETURN_IF_ERROR(MakeFolder(folder_));
    archive_entry* entry = nullptr;
    for (int code = 0; (code = archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF;) {
      const char* name = code < ARCHIVE_WARN ? nullptr : archive_entry_pathname(entry);
      if (name == nullptr) return ReadError();
      RETURN_IF_ERROR(Spend(kBlockBytes));
      if (wanted(name)) RETURN_IF_ERROR(Extract(entry).In(Truncate(name, 200)));
    }
    // Links are made last, so that no other entry can be written through one.
    for (const auto& [link, target] : links_) {
      std::error_code error;
      fs::create_symlink(target, link, error);
      RETURN_IF_ERROR(
          SystemError(error, "make the link " + link.lexically_relative(folder_).string()));
    }
    return {};
  }

 private:
  Status ReadError() const {
    const char* message = archive_error_string(reader_.get());
    return Error(Code::kInvalid, "The archive is damaged: {}", message == nullptr ? "" : message);
  }

  Status Spend(int64_t bytes) {
    if (limits_.stop.stop_requested()) return {Code::kAborted, "The node is shutting down"};
    spent_bytes_ += bytes;
    if (spent_bytes_ <= limits_.max_bytes) return {};
    return Error(Code::kInvalid, "The archive unpacks to over {} bytes, the limit that {} sets",
                 limits_.max_bytes, keys::kMaxUnpackedSize.name);
  }

  Result<fs::path> Inside(const fs::path& name) const {
    if (name == "/") return folder_;  // Some jars have such an entry.
    if (StaysInside(name)) return (folder_ / name).lexically_normal();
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

  fs::path folder_;
  const UnpackLimits& limits_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(),
                                                                 archive_read_free};
  std::string buffer_ = std::string(kBufferBytes, '\0');
  std::map<fs::path, std::string> links_;
  int64_t spent_bytes_ = 0;
};

}  // namespace

Status Unpack(const fs::path& archive, const fs::path& folder, const UnpackLimits& limits,
              const std::function<bool(const std::string&)>& wanted) {
  return Unpacker(folder, limits).Run(archive, wanted);
}

}  // namespace heddle::nodemanager

#include "cli/sim/output_file.h"

#include <fcntl.h>
#include <unistd.h>

namespace heddle::cli {
namespace {

bool IsReplaced(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  return !fs::exists(status) || fs::is_regular_file(status);
}

fs::path Draft(const fs::path& path) { return fmt::format("{}.{}.tmp", path.string(), getpid()); }

// Unlike WriteFile(), it leaves who may read a report to the umask.
Status Write(const fs::path& path, int flags, std::string_view content) {
  const UniqueFd file(open(path.c_str(), flags | O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  return file.valid() ? WriteAll(file.get(), content) : ErrnoError("write");
}

fs::path Resolved(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

}  // namespace

Status CheckOutputFile(const fs::path& path, std::span<const fs::path> taken) {
  for (const fs::path& other : taken) {
    if (Resolved(path) == Resolved(other)) {
      return Error(Code::kInvalid, "{} is named twice, and would be overwritten", path.string());
    }
  }
  std::error_code error;
  if (fs::is_directory(path, error)) return Error(Code::kInvalid, "{} is a folder", path.string());
  if (access(path.c_str(), W_OK) != 0 && (errno != ENOENT || !IsReplaced(path))) {
    return ErrnoError("write").In(path.string());
  }
  if (!IsReplaced(path)) return {};
  RETURN_IF_ERROR(Write(Draft(path), O_EXCL, "").In(path.string()));
  fs::remove(Draft(path), error);
  return {};
}

Status WriteOutputFile(const fs::path& path, std::string_view content) {
  if (!IsReplaced(path)) return Write(path, O_TRUNC, content).In(path.string());
  const fs::path draft = Draft(path);
  Status status = Write(draft, O_EXCL, content);
  if (status.ok() && rename(draft.c_str(), path.c_str()) != 0) status = ErrnoError("write");
  if (!status.ok()) unlink(draft.c_str());
  return status.In(path.string());
}

}  // namespace heddle::cli

#include "nodemanager/users/rights.h"

#include <fcntl.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <tuple>

namespace heddle::nodemanager {
namespace {

// The C library's own would change every thread.
bool SetGroups(const std::vector<gid_t>& groups) {
  return syscall(SYS_setgroups, groups.size(), groups.data()) == 0;
}

}  // namespace

Rights Rights::OfOwner(const fs::path& path) {
  struct stat info {};
  return lstat(path.c_str(), &info) == 0 ? Rights{info.st_uid, info.st_gid} : Rights();
}

ActAs::ActAs(const Rights& rights) : is_other_(rights.is_other()) {
  if (!is_other_) return;
  prctl(PR_GET_PDEATHSIG, &death_signal_);  // The kernel clears it at each change.
  own_groups_.resize(getgroups(0, nullptr));
  std::ignore = getgroups(static_cast<int>(own_groups_.size()), own_groups_.data());
  SetGroups(rights.groups);
  setfsgid(rights.gid);
  setfsuid(rights.uid);
}

ActAs::~ActAs() {
  if (!is_other_) return;
  setfsuid(0);
  setfsgid(getegid());
  SetGroups(own_groups_);
  prctl(PR_SET_PDEATHSIG, death_signal_);
}

bool ActAs::IsPossible(const Rights& rights) {
  const ActAs trial(rights);
  // Each returns the id that was in force.
  return !rights.is_other() ||
         (static_cast<uid_t>(setfsuid(rights.uid)) == rights.uid &&
          static_cast<gid_t>(setfsgid(rights.gid)) == rights.gid && SetGroups(rights.groups));
}

bool Become(const Rights& rights) {
  return !rights.is_other() || (SetGroups(rights.groups) &&
                                syscall(SYS_setresgid, rights.gid, rights.gid, rights.gid) == 0 &&
                                syscall(SYS_setresuid, rights.uid, rights.uid, rights.uid) == 0);
}

Status MakeFolderFor(const Rights& rights, const fs::path& path, mode_t mode) {
  RETURN_IF_ERROR(MakeFolder(path.parent_path()));
  const bool is_new = mkdir(path.c_str(), S_IRWXU) == 0;
  if (!is_new && errno != EEXIST) return ErrnoError("create the folder " + path.string());
  if (is_new && ((mode != S_IRWXU && chmod(path.c_str(), mode) != 0) ||
                 (rights.is_other() && lchown(path.c_str(), rights.uid, rights.gid) != 0))) {
    return ErrnoError("hand over " + path.string());
  }
  if (!is_new && Rights::OfOwner(path).uid != rights.uid) {
    return Error(Code::kFailed, "{} belongs to another account", path.string());
  }
  if (!rights.is_other()) return {};
  const ActAs owner(rights);
  if (UniqueFd(open(path.c_str(), O_PATH | O_CLOEXEC)).valid()) return {};
  return Error(Code::kFailed,
               "Uid {} cannot reach {}. The node's local and log folders must be where every "
               "account can enter, such as beneath /var",
               rights.uid, path.string());
}

Status RemoveAsOwner(const fs::path& top, const fs::path& path) {
  const Rights rights = Rights::OfOwner(top);
  Status status;
  {
    const ActAs owner(rights);
    status = RemoveTree(path);
  }
  // The owner can only empty it.
  return rights.is_other() && path == top && rmdir(top.c_str()) == 0 ? Status() : status;
}

}  // namespace heddle::nodemanager

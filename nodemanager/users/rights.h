// How a NodeManager that is root keeps users apart. It owns the folders down to those of an
// application or a cached file. Those belong to the user, and it enters them only as that user.

#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "common/files.h"

namespace heddle::nodemanager {

// Those of an account. As it is made, they are the daemon's own.
struct Rights {
  // Without further groups. The daemon's own, if there is nothing at `path`.
  static Rights OfOwner(const fs::path& path);
  // They open only what everyone may, and no process has them.
  static Rights OfPublic() { return {65533, 65533}; }

  // Any daemon but root has only its own.
  bool is_other() const { return uid != 0 && geteuid() == 0; }

  uid_t uid = geteuid();
  gid_t gid = getegid();
  std::vector<gid_t> groups;
};

// While it lives, this thread has only `rights` to files. They do not nest.
class ActAs {
 public:
  explicit ActAs(const Rights& rights);
  ActAs(const ActAs&) = delete;
  ActAs& operator=(const ActAs&) = delete;
  ~ActAs();

  // Whether the kernel lets the daemon take them on.
  static bool IsPossible(const Rights& rights);

 private:
  bool is_other_;
  int death_signal_ = 0;
  std::vector<gid_t> own_groups_;
};

// Gives them to this process for good. It makes only system calls, so it may follow vfork().
[[nodiscard]] bool Become(const Rights& rights);

// Makes a folder that belongs to `rights`, with parents that are the daemon's. It may be there
// already. Fails if that account cannot reach it.
Status MakeFolderFor(const Rights& rights, const fs::path& path, mode_t mode = S_IRWXU);

// Removes `path`, which is such a folder `top` or lies in it, with the rights of that one's owner.
Status RemoveAsOwner(const fs::path& top, const fs::path& path);

}  // namespace heddle::nodemanager

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/files.h"
#include "common/ids.h"

namespace heddle::nodemanager {

// One container's logs. They are read with their owner's rights, and through no link.
struct LogFolder {
  static std::optional<LogFolder> Find(std::span<const fs::path> roots, const ContainerId& id);
  // In order.
  static std::vector<LogFolder> All(std::span<const fs::path> roots, const ApplicationId& id);

  fs::path top() const { return root / id.application().ToString(); }
  fs::path path() const { return top() / id.ToString(); }

  std::vector<std::string> Names() const;
  Result<OpenedFile> Open(const std::string& name) const;
  // Of all that is beneath it.
  int64_t Bytes() const;

  fs::path root;
  ContainerId id;
};

}  // namespace heddle::nodemanager

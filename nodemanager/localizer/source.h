#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nodemanager/localizer/name_nodes.h"
#include "nodemanager/localizer/resource.h"
#include "nodemanager/localizer/unpack.h"

namespace heddle::nodemanager {

struct SourceEntry {
  static constexpr int kRead = 4;
  static constexpr int kEnter = 1;

  std::string name;  // In a listing.
  bool is_folder = false;
  std::optional<int64_t> changed_ms;  // Unless the source cannot say.
  int64_t bytes = 0;
  int others_may = kRead | kEnter;  // The rights of every account.
};

// Somewhere that resources come from, for one fetch. Calls block, and fail with kUnavailable if
// another try may succeed.
class Source {
 public:
  virtual ~Source() = default;

  virtual Result<SourceEntry> Examine(const fs::path& path) = 0;
  virtual Result<std::vector<SourceEntry>> List(const fs::path& folder) = 0;

  // Makes `file` a copy of the file that `entry` describes.
  virtual Status Read(const fs::path& path, const SourceEntry& entry, const fs::path& file) = 0;

  // Whether its paths can be opened on this machine.
  virtual bool is_local() const { return false; }
};

// What the site has for reaching other file systems.
struct SourceSettings {
  NameNodes name_nodes;
  std::string hadoop_command;  // For a shell. Empty if Hadoop is not installed.
};

Result<std::unique_ptr<Source>> OpenSource(const Resource& resource, const std::string& user,
                                           const SourceSettings& settings,
                                           const UnpackLimits& limits);

}  // namespace heddle::nodemanager

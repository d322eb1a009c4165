#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/settings_reader.h"
#include "nodemanager/localizer/name_nodes.h"
#include "nodemanager/localizer/resource.h"
#include "nodemanager/localizer/unpack.h"
#include "nodemanager/runtime/site_environment.h"
#include "nodemanager/users/rights.h"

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

// Somewhere that resources come from or logs go to, for one transfer. Calls block, and fail with
// kUnavailable if another try may succeed.
class Source {
 public:
  virtual ~Source() = default;

  virtual Result<SourceEntry> Examine(const fs::path& path) = 0;
  virtual Result<std::vector<SourceEntry>> List(const fs::path& folder) = 0;

  // Makes `file` a copy of the file that `entry` describes.
  virtual Status Read(const fs::path& path, const SourceEntry& entry, const fs::path& file) = 0;

  // One that is there already keeps its mode.
  virtual Status MakeFolder(const fs::path& /*path*/, mode_t /*mode*/) { return ReadOnly(); }
  // Makes `path` a copy of `file`. It has that name only once it is whole.
  virtual Status Write(const fs::path& /*file*/, const fs::path& /*path*/) { return ReadOnly(); }

  // Whether its paths can be opened on this machine.
  virtual bool is_local() const { return false; }

 private:
  static Status ReadOnly() { return {Code::kUnsupported, "Nothing can be written there"}; }
};

// What the site has for reaching other file systems.
struct SourceSettings {
  // `variables` may have HADOOP_HOME.
  static SourceSettings Read(SettingsReader& reader, const Variables& variables);

  NameNodes name_nodes;
  std::string hadoop_command;  // For a shell. Empty if Hadoop is not installed.
};

struct SourceUser {
  std::string name;
  Rights rights;  // For a command. Otherwise it is the caller that must act with them.
};

Result<std::unique_ptr<Source>> OpenSource(const Resource& resource, const SourceUser& user,
                                           const SourceSettings& settings,
                                           const UnpackLimits& limits);

}  // namespace heddle::nodemanager

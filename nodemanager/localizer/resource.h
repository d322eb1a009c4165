#pragma once

#include <optional>
#include <string>

#include "common/files.h"
#include "common/status.h"
#include "proto/hadoop/records.pb.h"

namespace heddle::nodemanager {

// A file, folder or archive that a container needs. Equal values can share one copy.
struct Resource {
  static Result<Resource> Read(const hadoop::LocalResource& wire);
  hadoop::LocalResource ToWire() const;

  std::string Authority() const;  // "user@host:port", or as much of that as it has.
  std::string Origin() const { return scheme + "://" + Authority(); }

  auto operator<=>(const Resource&) const = default;

  std::string scheme;
  std::string source;  // The path.
  std::optional<int64_t>
      timestamp_ms;  // When the source was last changed, if that is to be checked.
  hadoop::LocalResourceType type = hadoop::FILE;
  hadoop::LocalResourceVisibility visibility = hadoop::APPLICATION;
  std::optional<std::string> pattern;
  std::string user_info;
  std::string host;
  int port = -1;
};

}  // namespace heddle::nodemanager

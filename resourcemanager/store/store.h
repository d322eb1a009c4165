#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/status.h"

namespace heddle::resourcemanager {

using Records = std::map<std::string, std::string>;
using Writes = std::map<std::string, std::optional<std::string>>;  // No value: remove it.

// Keeps records by key. Its calls block, and one thread at a time may make them.
class Store {
 public:
  virtual ~Store() = default;

  virtual Result<Records> ReadAll() = 0;

  // All or none. After a success they outlive a loss of power. After a failure they may or may not
  // be there, and it may be called again.
  virtual Status Write(const Writes& writes) = 0;
};

}  // namespace heddle::resourcemanager

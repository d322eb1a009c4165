#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>

#include "common/status.h"

namespace heddle::rpc {

using Records = std::map<std::string, std::string>;
using Writes = std::map<std::string, std::optional<std::string>>;  // No value: remove it.

// Keeps records by key. Its calls block, and one thread at a time may make them.
class Store {
 public:
  virtual ~Store() = default;

  virtual Result<Records> ReadAll() = 0;

  // If it fails or is cut short, the keys up to some point may have been written, each one whole.
  // It may then be called again.
  virtual Status Write(const Writes& writes) = 0;

  virtual size_t max_record_bytes() const { return std::numeric_limits<size_t>::max(); }
};

// Refuses a format that only a later release can read.
inline Status CheckVersion(int stored, int known) {
  if (stored <= known) return {};
  return Error(Code::kFailed,
               "its format is version {}, and this Heddle knows only up to {}. Run a later one",
               stored, known);
}

}  // namespace heddle::rpc

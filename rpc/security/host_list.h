#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/status.h"

namespace heddle::rpc {

// Hosts as Hadoop's settings list them: names, addresses, ranges such as 10.1.0.0/16, or "*".
class HostList {
 public:
  // It looks up no name.
  static Result<HostList> Parse(std::span<const std::string> entries);

  // Looks up the names, which blocks. Returns those that it has not found.
  std::vector<std::string> Resolve();
  // `address` is in numbers. Names count once they are resolved.
  bool Contains(const std::string& address) const;

 private:
  bool Add(const std::string& number);

  std::vector<std::string> names_;
  std::vector<std::string> prefixes_;  // A family's letter, then a character for each bit.
};

}  // namespace heddle::rpc

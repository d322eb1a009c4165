#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/config.h"

namespace re2 {
class RE2;
}

namespace heddle::rpc {

// Knows the keys whose values Hadoop's ConfigRedactor hides, and ZooKeeper's password.
class Secrets {
 public:
  static constexpr const char* kHidden = "<redacted>";

  explicit Secrets(const Config& config);

  bool Covers(const std::string& key) const;
  // The value in force, if there is one. Unlike Hadoop, this also hides a value that takes in a
  // secret as a variable.
  std::optional<std::string> Show(const Config& config, const std::string& key) const;

  // Of the site's own list. With any, all is hidden.
  const std::vector<std::string>& faults() const { return faults_; }

 private:
  std::vector<std::shared_ptr<const re2::RE2>> patterns_;
  std::vector<std::string> faults_;
};

}  // namespace heddle::rpc

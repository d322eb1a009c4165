#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/config.h"
#include "common/status.h"

namespace heddle {

// Reads typed values from a Config. A bad value does not stop the reading, so that one run can name
// every fault: read everything, then check status() before using any of it.
class SettingsReader {
 public:
  // `config` must outlive the reader.
  explicit SettingsReader(const Config& config) : config_(config) {}

  template <typename KeyType>
  auto Get(const KeyType& key) {
    return Check(key.name, key.Parse(Find(key.name).value_or("")));
  }

  // The trimmed text of any key, declared or not.
  std::optional<std::string> Find(std::string_view key);

  // The value of `result`. If it has none, rejects `key` and returns a blank.
  template <typename T>
  T Check(std::string_view key, Result<T> result) {
    if (result.ok()) return std::move(*result);
    Reject(key, result.status().message());
    return T{};
  }

  void Reject(std::string_view key, std::string_view why);
  void Warn(std::string_view key, std::string_view what);

  // For faults outside the site files. Each names its own file and line.
  void AddError(std::string message);
  void AddWarning(std::string message) { warnings_.push_back(std::move(message)); }

  // Every fault, one to a line.
  Status status() const;
  const std::vector<std::string>& warnings() const { return warnings_; }
  const Config& config() const { return config_; }

 private:
  std::string Describe(std::string_view key, std::string_view what) const;

  const Config& config_;
  std::vector<std::string> errors_;
  std::vector<std::string> warnings_ = config_.warnings();
};

}  // namespace heddle

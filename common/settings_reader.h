#pragma once

#include <map>
#include <optional>
#include <set>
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
  explicit SettingsReader(Config config);

  // Adds a scheduler's own file. As in Hadoop, it cannot change the rest of the daemon's settings.
  void AddFile(std::string_view file_name);

  template <typename KeyType>
  auto Get(const KeyType& key) {
    return Check(key.name, key.Parse(Find(key.name).value_or("")));
  }

  // Nothing unless the site sets `key`, with `subject` in its blank.
  template <typename KeyType>
  auto GetIfSet(const KeyType& key, std::string_view subject = "") {
    const std::string name = key.For(subject);
    using Value = std::optional<decltype(Get(key))>;
    if (config_.Find(name) == nullptr) return Value();
    auto value = key.Parse(Find(name).value_or(""));
    if (!value.ok()) Reject(name, value.status().message());
    return value.ok() ? Value(std::move(*value)) : Value();
  }

  // The same text with its spaces, which matter in an access control list.
  std::optional<std::string> FindUntrimmed(std::string_view key);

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
  const std::vector<std::string>& errors() const { return errors_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  const Config& config() const { return config_; }

  // Whether the value that the site gives `key` has been asked for, itself or as a ${variable}.
  bool WasRead(std::string_view key) const;

 private:
  void MarkRead(const std::vector<std::string>& keys);
  std::string Describe(std::string_view key, std::string_view what) const;

  Config config_;
  std::map<std::string, std::string, std::less<>> read_;  // The origin of each value read.
  std::set<std::string> distinct_errors_;
  std::vector<std::string> errors_;
  std::vector<std::string> warnings_ = config_.warnings();
};

}  // namespace heddle

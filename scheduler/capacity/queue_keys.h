// Reading the Capacity Scheduler's keys, with the place where each was set.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/key.h"
#include "common/settings_reader.h"
#include "scheduler/queues/queue_spec.h"

namespace heddle::scheduler {

// Nothing unless the site sets `key`, with `subject` in its blank.
template <typename KeyType>
auto FindLimit(SettingsReader& reader, const KeyType& key, const std::string& subject = "") {
  auto value = reader.GetIfSet(key, subject);
  std::optional<Limit<typename decltype(value)::value_type>> limit;
  if (value) {
    const std::string name = key.For(subject);
    limit = {std::move(*value), Cite(name, reader.config().Find(name)->origin)};
  }
  return limit;
}

// The same for a key that has no blank, but with its default.
template <typename KeyType>
auto ReadLimit(SettingsReader& reader, const KeyType& key) {
  auto limit = FindLimit(reader, key);
  if (!limit) limit = {*key.Parse(key.default_value), Cite(key.For(""), "its default")};
  return *limit;
}

// What stands between `prefix` and `suffix` in the keys that the site sets.
std::vector<std::string> NamesBetween(const Config& config, const std::string& prefix,
                                      const std::string& suffix);

// The keys of one queue. A declared queue has one subject, its path. A template may have several,
// of which the first to set a key counts.
class QueueKeys {
 public:
  QueueKeys(SettingsReader& reader, std::vector<std::string> subjects)
      : reader_(reader), subjects_(std::move(subjects)) {}

  // The keys that have `part` between the queue and their last word.
  QueueKeys Beneath(const std::string& part) const;

  // The names, such as labels, that come between `part` and the last word of `key`.
  std::vector<std::string> Names(const std::string& part, const Key& key) const;

  template <typename KeyType>
  auto Find(const KeyType& key) const {
    return FindLimit(reader_, key, SubjectOf(key));
  }

  template <typename KeyType, typename Value>
  Value Get(const KeyType& key, Value otherwise) const {
    const auto found = Find(key);
    return found ? found->value : otherwise;
  }

  std::optional<std::string> FindUntrimmed(const Key& key) const {
    return reader_.FindUntrimmed(key.For(SubjectOf(key)));
  }

  void Reject(const Key& key, std::string_view why) const {
    reader_.Reject(key.For(SubjectOf(key)), why);
  }
  void Warn(const Key& key, std::string_view what) const {
    reader_.Warn(key.For(SubjectOf(key)), what);
  }

  const std::string& subject() const { return subjects_.front(); }

 private:
  const std::string& SubjectOf(const Key& key) const;

  SettingsReader& reader_;
  std::vector<std::string> subjects_;
};

}  // namespace heddle::scheduler

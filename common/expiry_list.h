#pragma once

#include <list>
#include <optional>

#include <absl/container/flat_hash_map.h>

#include "common/time.h"

namespace heddle {

// Deadlines for keys that all have the same lifespan. They then expire in the order of their last
// renewal, so every operation takes constant time. `now` must never go back.
template <typename Key>
class ExpiryList {
 public:
  explicit ExpiryList(Duration lifespan) : lifespan_(lifespan) {}

  // Gives `key` a whole lifespan from `now`, adding it if need be.
  void Renew(const Key& key, Time now) {
    const auto [position, added] = positions_.try_emplace(key);
    if (added) {
      position->second = entries_.insert(entries_.end(), {key});
    } else {
      entries_.splice(entries_.end(), entries_, position->second);
    }
    position->second->deadline = now + lifespan_;
  }

  bool Contains(const Key& key) const { return positions_.contains(key); }

  // Returns whether `key` was there.
  bool Erase(const Key& key) {
    const auto position = positions_.extract(key);
    if (position) entries_.erase(position.mapped());
    return !position.empty();
  }

  // Removes and returns the oldest key, if its deadline has come.
  std::optional<Key> PopExpired(Time now) {
    if (next_deadline() > now) return std::nullopt;
    Key key = entries_.front().key;
    Erase(key);
    return key;
  }

  Time next_deadline() const { return entries_.empty() ? kNever : entries_.front().deadline; }

 private:
  struct Entry {
    Key key;
    Time deadline;
  };

  Duration lifespan_;
  std::list<Entry> entries_;
  absl::flat_hash_map<Key, typename std::list<Entry>::iterator> positions_;
};

}  // namespace heddle

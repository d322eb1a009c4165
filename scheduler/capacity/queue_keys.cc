#include "scheduler/capacity/queue_keys.h"

namespace heddle::scheduler {

std::vector<std::string> NamesBetween(const Config& config, const std::string& prefix,
                                      const std::string& suffix) {
  std::vector<std::string> names;
  for (auto entry = config.entries().lower_bound(prefix);
       entry != config.entries().end() && entry->first.starts_with(prefix); ++entry) {
    const std::string rest = entry->first.substr(prefix.size());
    if (rest.size() > suffix.size() && rest.ends_with(suffix)) {
      names.push_back(rest.substr(0, rest.size() - suffix.size()));
    }
  }
  return names;
}

QueueKeys QueueKeys::Beneath(const std::string& part) const {
  std::vector<std::string> subjects;
  for (const std::string& each : subjects_) subjects.push_back(fmt::format("{}.{}", each, part));
  return {reader_, std::move(subjects)};
}

std::vector<std::string> QueueKeys::Names(const std::string& part, const Key& key) const {
  std::vector<std::string> names;
  for (const std::string& each : subjects_) {
    const std::string pattern = key.For(fmt::format("{}.{}.|", each, part));
    const size_t blank = pattern.rfind('|');
    for (std::string& name :
         NamesBetween(reader_.config(), pattern.substr(0, blank), pattern.substr(blank + 1))) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

const std::string& QueueKeys::SubjectOf(const Key& key) const {
  for (size_t i = 0; subjects_.size() > 1 && i < subjects_.size(); ++i) {
    if (reader_.config().Find(key.For(subjects_[i])) != nullptr) return subjects_[i];
  }
  return subject();
}

}  // namespace heddle::scheduler

#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/audit/verdict.h"
#include "common/config.h"

namespace heddle::audit {

// Explains why the Capacity Scheduler did not read a key that looks like a queue's.
class QueueKeys {
 public:
  explicit QueueKeys(const Config& config);

  // `key` starts with kCapacityPrefix. Nothing if it seems to be no queue's.
  std::optional<Verdict> Judge(std::string_view key);

 private:
  Verdict JudgeUnderRoot(std::string_view rest);
  std::optional<Verdict> JudgeWithoutRoot(std::string_view rest) const;
  Verdict JudgeUnlisted(const std::string& parent, std::string_view name);

  // The property that `text` is, as it is declared. Empty if it is none.
  std::string_view Property(std::string_view text) const;
  bool EndsInProperty(std::string_view text) const;

  std::vector<std::string_view> properties_;
  std::map<std::string, std::vector<std::string>, std::less<>> children_;  // Of each listed queue.
  std::multimap<std::string, std::string, std::less<>> paths_;  // By the queue's own name.
  std::map<std::string, Verdict> unlisted_;
};

}  // namespace heddle::audit

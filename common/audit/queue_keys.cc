#include "common/audit/queue_keys.h"

#include <algorithm>
#include <array>

#include "common/audit/hadoop_keys.h"
#include "common/audit/names.h"
#include "common/spelling.h"
#include "common/text.h"

namespace heddle::audit {
namespace {

constexpr std::string_view kLabels = "accessible-node-labels.";
constexpr std::string_view kUsers = "user-settings.";

// The search is linear in a queue's siblings, and a few hints show a wholesale mistake.
constexpr size_t kMaxQueueHints = 200;

// What stands between a queue's path and a property: templates, their wildcards, a label or a user.
std::string_view Qualifiers(std::string_view text) {
  constexpr auto kTemplates = std::to_array<std::string_view>(
      {"leaf-queue-template.", "auto-queue-creation-v2.template.",
       "auto-queue-creation-v2.leaf-template.", "auto-queue-creation-v2.parent-template."});
  size_t size = 0;
  while (text.substr(size).starts_with("*.")) size += 2;
  for (const std::string_view name : kTemplates) {
    if (text.substr(size).starts_with(name)) size += name.size();
  }
  if (text.substr(size).starts_with(kLabels)) {
    const size_t dot = text.find('.', size + kLabels.size());
    if (dot != std::string_view::npos) size = dot + 1;
  }
  // A user's name may have dots in it.
  if (text.substr(size).starts_with(kUsers)) size = text.rfind('.') + 1;
  return text.substr(0, size);
}

// Names from Hadoop 1 and its tutorials, which YARN never read.
std::optional<std::string> Successor(std::string_view property) {
  if (property == "acl_submit_jobs") return "acl_submit_applications";
  if (property == "acl_administer_jobs") return "acl_administer_queue";
  if (property == "max-capacity") return "maximum-capacity";
  return std::nullopt;
}

std::string WhyIdle(std::string_view qualifiers, std::string_view property, std::string_view queue,
                    bool is_leaf) {
  if (qualifiers.find(kUsers) != std::string_view::npos) return "only a weight is set by user";
  if (property == "weight") return "a queue's weight goes in its capacity, as in 2w";
  if (qualifiers.find(kLabels) != std::string_view::npos) {
    return "the queue has no use of that label, or this is not set by label";
  }
  if (!qualifiers.empty()) return "no queue is made from that template, or it cannot set this";
  if (queue == "root") return "this has no effect on the root queue";
  return is_leaf ? "this has no effect on a leaf queue with these settings"
                 : "this has no effect on a parent queue, and its children do not inherit it";
}

}  // namespace

QueueKeys::QueueKeys(const Config& config) {
  for (const auto& [name, key] : Key::All()) {
    if (name.starts_with(kQueuePrefix)) properties_.push_back(name.substr(kQueuePrefix.size()));
  }
  std::ranges::copy(HadoopQueueProperties(), std::back_inserter(properties_));

  for (std::vector<std::string> pending = {"root"}; !pending.empty();) {
    const std::string path = std::move(pending.back());
    pending.pop_back();
    const std::string list = Value(config, fmt::format("{}{}.queues", kCapacityPrefix, path));
    const auto [queue, is_new] = children_.emplace(path, Split(list, ','));
    if (!is_new) continue;
    paths_.emplace(path.substr(path.rfind('.') + 1), path);
    for (const std::string& child : queue->second)
      pending.push_back(fmt::format("{}.{}", path, child));
  }
}

std::optional<Verdict> QueueKeys::Judge(std::string_view key) {
  const std::string_view rest = key.substr(kCapacityPrefix.size());
  return rest.starts_with("root.") ? JudgeUnderRoot(rest) : JudgeWithoutRoot(rest);
}

Verdict QueueKeys::JudgeUnderRoot(std::string_view rest) {
  auto queue = children_.find("root");
  for (size_t dot = rest.find('.'); dot != std::string_view::npos; dot = rest.find('.', dot + 1)) {
    const auto deeper = children_.find(rest.substr(0, dot));
    if (deeper != children_.end()) queue = deeper;
  }
  const std::string& path = queue->first;
  const std::string_view qualifiers = Qualifiers(rest.substr(path.size() + 1));
  const std::string_view text = rest.substr(path.size() + 1 + qualifiers.size());

  if (const std::string_view property = Property(text); !property.empty()) {
    const std::string family = fmt::format("{}{}", kQueuePrefix, property);
    if (Key::Find(family) == nullptr) return JudgeHadoopKey(family).value();
    return {Kind::kMisplaced, WhyIdle(qualifiers, property, path, queue->second.empty())};
  }
  std::optional<std::string> meant = Repunctuated(text, properties_);
  // Before Nearest(), to which "a.capacity" is close to "capacity".
  if (!meant && qualifiers.empty() && EndsInProperty(text)) {
    return JudgeUnlisted(path, text.substr(0, text.find('.')));
  }
  if (!meant) meant = Successor(text);
  if (!meant) meant = Nearest(text, properties_);
  if (meant) {
    return Suggest(Kind::kMisspelt,
                   fmt::format("{}{}.{}{}", kCapacityPrefix, path, qualifiers, *meant));
  }
  if (const std::string global = fmt::format("{}{}", kCapacityPrefix, text);
      Key::Find(global) != nullptr) {
    return {Kind::kMisplaced, "this is not set by queue; did you mean " + global + "?"};
  }
  return {Kind::kUnknown, "a Capacity queue has no such property"};
}

std::optional<Verdict> QueueKeys::JudgeWithoutRoot(std::string_view rest) const {
  if (!Property(rest).empty()) {
    return Verdict{Kind::kMisplaced, fmt::format("this needs a queue's path, as in {}root.{}",
                                                 kCapacityPrefix, rest)};
  }
  if (!EndsInProperty(rest)) return std::nullopt;
  const std::string_view name = rest.substr(0, rest.find('.'));
  std::string path = fmt::format("root.{}", name);
  if (Nearest(name, std::array<std::string_view, 1>{"root"})) {
    path = "root";
  } else if (!children_.contains(path) && paths_.count(name) == 1) {
    path = paths_.find(name)->second;
  }
  return Verdict{Kind::kMisplaced,
                 fmt::format("a queue's path starts with root; did you mean {}{}{}?",
                             kCapacityPrefix, path, rest.substr(name.size()))};
}

Verdict QueueKeys::JudgeUnlisted(const std::string& parent, std::string_view name) {
  const auto [verdict, is_new] = unlisted_.try_emplace(fmt::format("{}.{}", parent, name));
  if (!is_new) return verdict->second;
  std::string reason = fmt::format("{}{}.queues does not list '{}'", kCapacityPrefix, parent, name);
  if (paths_.count(name) == 1) {
    reason += fmt::format("; did you mean {}?", paths_.find(name)->second);
  } else if (unlisted_.size() <= kMaxQueueHints) {
    const std::vector<std::string>& listed = children_.at(parent);
    if (const auto meant =
            Nearest(name, std::vector<std::string_view>(listed.begin(), listed.end()))) {
      reason += fmt::format("; did you mean {}.{}?", parent, *meant);
    }
  }
  return verdict->second = {Kind::kMisplaced, reason};
}

std::string_view QueueKeys::Property(std::string_view text) const {
  const auto found = std::ranges::find_if(
      properties_, [&](std::string_view property) { return Fits(text, property); });
  return found == properties_.end() ? "" : *found;
}

bool QueueKeys::EndsInProperty(std::string_view text) const {
  for (size_t dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.', dot + 1)) {
    if (!Property(text.substr(dot + 1)).empty()) return true;
  }
  return false;
}

}  // namespace heddle::audit

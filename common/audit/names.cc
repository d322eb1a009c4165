#include "common/audit/names.h"

#include <algorithm>
#include <array>
#include <vector>

#include <absl/strings/ascii.h>

#include "common/audit/hadoop_keys.h"
#include "common/keys.h"
#include "common/resource_keys.h"
#include "common/spelling.h"

namespace heddle::audit {
namespace {

bool HasBlank(std::string_view name) { return name.find('<') != std::string_view::npos; }

std::vector<std::string_view> DeclaredNames(bool families) {
  std::vector<std::string_view> names;
  for (const auto& [name, key] : Key::All()) {
    if (HasBlank(name) == families) names.push_back(name);
  }
  return names;
}

bool SameLetters(std::string_view a, std::string_view b) {
  const auto skip_punctuation = [](std::string_view& text) {
    while (!text.empty() && !absl::ascii_isalnum(text.back())) text.remove_suffix(1);
  };
  // From the end, where keys differ.
  for (;; a.remove_suffix(1), b.remove_suffix(1)) {
    skip_punctuation(a);
    skip_punctuation(b);
    if (a.empty() || b.empty()) return a.empty() && b.empty();
    if (absl::ascii_tolower(a.back()) != absl::ascii_tolower(b.back())) return false;
  }
}

// Finds the right ending after the wrong start, as in yarn.nodemanager.maximum-allocation-mb.
std::optional<std::string> WithSameEnding(std::string_view key,
                                          std::span<const std::string_view> candidates) {
  constexpr size_t kTelling = 16;  // Shorter endings, such as ".address", are too common.
  std::optional<std::string> found;
  for (const std::string_view candidate : candidates) {
    const size_t dot = candidate.find('.', candidate.find('.') + 1);
    if (dot == std::string_view::npos || candidate.size() - dot < kTelling) continue;
    if (!key.ends_with(candidate.substr(dot))) continue;
    if (found) return std::nullopt;
    found = candidate;
  }
  return found;
}

}  // namespace

Part PartOf(std::string_view key) {
  static constexpr auto kParts = std::to_array<std::pair<std::string_view, Part>>({
      {kCapacityPrefix, Part::kCapacity},
      {"yarn.resourcemanager.monitor.capacity.", Part::kCapacity},
      {"yarn.resourcemanager.scheduler.monitor.", Part::kCapacity},
      {"yarn.scheduler.fair.", Part::kFair},
      {"yarn.nodemanager.", Part::kNodeManager},
      {"heddle.nodemanager.", Part::kNodeManager},
      {"mapreduce.shuffle.", Part::kNodeManager},
      {"yarn.log", Part::kNodeManager},
      {"yarn.resource-types.", Part::kResourceManager},
      {"yarn.resource-types", Part::kShared},
      {"yarn.", Part::kResourceManager},
      {"heddle.resourcemanager.", Part::kResourceManager},
      {"heddle.admission.", Part::kResourceManager},
      {"heddle.node-labels", Part::kResourceManager},
      {"heddle.scheduler.", Part::kResourceManager},
      {"heddle.security.allowed-hosts", Part::kResourceManager},
      {"hadoop.proxyuser.", Part::kResourceManager},
      {"hadoop.security.authorization", Part::kResourceManager},
      {"net.topology.", Part::kResourceManager},
  });
  for (const auto& [prefix, part] : kParts) {
    if (key.starts_with(prefix)) return part;
  }
  return Part::kShared;
}

std::string Value(const Config& config, std::string_view key) {
  const Result<std::optional<std::string>> text = config.GetTrimmed(key);
  return text.ok() ? text->value_or("") : "";
}

Part SchedulerOf(const Config& config) {
  const std::string name = Value(config, keys::kSchedulerClass.name);
  if (name.empty() || name.ends_with("CapacityScheduler")) return Part::kCapacity;
  return name.ends_with("FairScheduler") ? Part::kFair : Part::kResourceManager;
}

bool IsForOtherScheduler(std::string_view key, Part scheduler) {
  const Part part = PartOf(key);
  return (part == Part::kCapacity || part == Part::kFair) && part != scheduler;
}

bool Fits(std::string_view key, std::string_view pattern) {
  const size_t first = pattern.find('<');
  if (first == std::string_view::npos) return key == pattern;
  const std::string_view tail = pattern.substr(pattern.rfind('>') + 1);
  if (!key.starts_with(pattern.substr(0, first)) || !key.ends_with(tail)) return false;
  const std::string_view rest = pattern.substr(pattern.find('>') + 1);
  if (!HasBlank(rest)) return key.size() > first + tail.size();
  const size_t next = key.find(rest.substr(0, rest.find('<')), first + 1);
  return next != std::string_view::npos && Fits(key.substr(next), rest);
}

const Key* Declaration(std::string_view key) {
  if (const Key* declared = Key::Find(key)) return declared;
  static const std::vector<std::string_view> kFamilies = DeclaredNames(true);
  std::string_view narrowest;
  for (const std::string_view family : kFamilies) {
    if (family.size() > narrowest.size() && Fits(key, family)) narrowest = family;
  }
  return Key::Find(narrowest);
}

std::optional<std::string> Repunctuated(std::string_view name,
                                        std::span<const std::string_view> candidates) {
  for (const std::string_view candidate : candidates) {
    if (SameLetters(name, candidate)) return std::string(candidate);
  }
  return std::nullopt;
}

std::optional<std::string> LikelyKey(std::string_view key) {
  static const std::vector<std::string_view> kDeclared = DeclaredNames(false);
  static const std::vector<std::string_view> kKnown = [] {
    std::vector<std::string_view> names = kDeclared;
    std::ranges::copy(HadoopNames(), std::back_inserter(names));
    return names;
  }();
  if (auto meant = Repunctuated(key, kKnown)) return meant;
  if (auto meant = Nearest(key, kKnown)) return meant;
  if (auto meant = Repunctuated(fmt::format("yarn.{}", key), kKnown)) return meant;
  return key.starts_with("yarn.") ? WithSameEnding(key, kDeclared) : std::nullopt;
}

}  // namespace heddle::audit

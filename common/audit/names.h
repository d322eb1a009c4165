// What a key's name alone says about it.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/config.h"
#include "common/key.h"

namespace heddle::audit {

inline constexpr std::string_view kCapacityPrefix = "yarn.scheduler.capacity.";
inline constexpr std::string_view kQueuePrefix = "yarn.scheduler.capacity.<queue>.";

// Whose setting a key is. The two schedulers are parts of the ResourceManager.
enum class Part { kShared, kResourceManager, kCapacity, kFair, kNodeManager };

Part PartOf(std::string_view key);

// Trimmed, and empty if it is unset or its variables loop. The key does not count as read.
std::string Value(const Config& config, std::string_view key);

// kCapacity or kFair, or kResourceManager for a scheduler that has no keys of its own.
Part SchedulerOf(const Config& config);

// Whether `key` belongs to a scheduler other than `scheduler`.
bool IsForOtherScheduler(std::string_view key, Part scheduler);

// Each <blank> in `pattern` stands for any text that is not empty.
bool Fits(std::string_view key, std::string_view pattern);

// The declared key of that name, or else the narrowest family that has it. May be null.
const Key* Declaration(std::string_view key);

// The candidate that differs from `name` only in case and punctuation.
std::optional<std::string> Repunctuated(std::string_view name,
                                        std::span<const std::string_view> candidates);

// The key of Heddle's or Hadoop's that was likely meant by one that neither has.
std::optional<std::string> LikelyKey(std::string_view key);

}  // namespace heddle::audit

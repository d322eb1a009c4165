// The keys of Hadoop 3.4 that Heddle does not declare, and what their absence means.

#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "common/audit/verdict.h"

namespace heddle::audit {

// Nothing if Hadoop's YARN has no such key. A queue's key must have <queue> for its path.
std::optional<Verdict> JudgeHadoopKey(std::string_view key);

// Those that have no blank in them.
std::span<const std::string_view> HadoopNames();

// What follows a queue's path in the keys of Hadoop's Capacity Scheduler.
std::span<const std::string_view> HadoopQueueProperties();

}  // namespace heddle::audit

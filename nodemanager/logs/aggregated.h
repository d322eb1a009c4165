// Aggregated logs: where they go, and what is in each node's file. Calls block.

#pragma once

#include <functional>
#include <span>
#include <string>

#include "common/settings_reader.h"
#include "nodemanager/localizer/source.h"
#include "nodemanager/logs/log_folder.h"
#include "proto/heddle/node_store.pb.h"

namespace heddle::nodemanager {

struct Aggregation {
  // Nothing if it is off.
  static std::optional<Aggregation> Read(SettingsReader& reader, const SourceSettings& sources);

  // Beneath the root.
  fs::path FolderOf(const std::string& user, const ApplicationId& id) const;
  // A node's files there have names that start so.
  static std::string NameOf(const NodeId& node);

  Resource root;
  std::string suffix;
  bool compresses = false;
};

Status WriteAggregated(const UniqueFd& file, const kept::Upload& facts,
                       std::span<const LogFolder> containers, bool compresses,
                       const std::stop_token& stop);

// The next part of a log file, which starts at `offset`.
using OnLogBytes = std::function<void(const std::string& container, const std::string& name,
                                      uint64_t offset, std::string_view bytes)>;

// It reads Hadoop's own too.
Status ReadAggregated(const UniqueFd& file, const OnLogBytes& on_bytes);

}  // namespace heddle::nodemanager

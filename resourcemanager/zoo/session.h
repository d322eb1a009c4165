// The one place where ZooKeeper's C client is used.

#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "resourcemanager/zoo/settings.h"

struct _zhandle;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace heddle::resourcemanager {

// Paths are relative to the site's root. Calls block, and any thread may make them, but Connect()
// only while there is no other.
//
// They fail with kUnavailable if ZooKeeper did not answer, and a change may then have been made or
// not. kAborted means that the nodes were not as the call assumed, or that the session has expired.
class ZooSession {
 public:
  struct Node {
    std::string data;
    int32_t version = 0;
    int64_t created_ms = 0;
  };

  struct Op {
    enum Kind { kCheck, kCreate, kCreateEphemeral, kSet, kDelete };

    Kind kind = kCheck;
    std::string path;
    std::string data;
    int32_t version = -1;  // That the node must have. This means any.
  };

  // `on_event` is called on another thread, when a watch fires or the connection changes.
  ZooSession(ZooSettings settings, std::function<void()> on_event)
      : settings_(std::move(settings)), on_event_(std::move(on_event)) {}
  ~ZooSession();

  // Waits a moment for a connection. It begins a new session if the last is over.
  Status Connect();

  // Those that do not exist have no value. They are read in order, in one round trip.
  Result<std::vector<std::optional<Node>>> Get(std::span<const std::string> paths,
                                               bool watch = false) const;
  Result<std::vector<std::string>> List(const std::string& path) const;

  // All or none.
  Status Commit(std::span<const Op> ops) const;

  // Makes the root, what is above it, and `paths`, unless they exist.
  Status MakeFolders(std::span<const std::string> paths) const;

  const ZooSettings& settings() const { return settings_; }
  Duration timeout() const;  // What the servers have agreed to.

 private:
  static void Notify(_zhandle* handle, int type, int state, const char* path, void* self);
  Status CommitAt(const std::string& folder, std::span<const Op> ops,
                  std::vector<ZooSettings::Grant> grants) const;
  Status Convert(int code) const;

  const ZooSettings settings_;
  std::function<void()> on_event_;
  _zhandle* handle_ = nullptr;
  size_t credentials_added_ = 0;
  Time last_connected_;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace heddle::resourcemanager

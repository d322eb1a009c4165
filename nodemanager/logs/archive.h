#pragma once

#include <map>
#include <memory>
#include <set>
#include <stop_token>

#include "nodemanager/janitor.h"
#include "nodemanager/settings.h"
#include "proto/heddle/node_store.pb.h"

namespace heddle::nodemanager {

// What becomes of an application's logs once it has left the node: they are uploaded and then
// removed, or with aggregation off, removed after a while. An upload is tried until it succeeds,
// across restarts. It belongs to the main loop, which must not run again once it is destroyed.
class LogArchive {
 public:
  // The logs stay where they are until the last copy of this is dropped.
  using Hold = std::shared_ptr<void>;

  // `node` must outlive it, and it must outlive its holds.
  LogArchive(const Settings& settings, const NodeId& node, Janitor& janitor);
  ~LogArchive() { stop_.request_stop(); }

  // Call it before a new application has logs.
  Status Expect(const ApplicationId& id, const kept::Upload& facts) const;
  Hold Keep(const ApplicationId& id);
  // Takes up what an earlier daemon has left, apart from what is held.
  void Restore();

  // `done` runs when what is due has been tried, or after a short while.
  void Flush(rpc::Task done);
  // From now on it leaves everything to the next daemon.
  void Retire() { has_retired_ = true; }

 private:
  fs::path NoteOf(const ApplicationId& id) const { return notes_ / id.ToString(); }
  bool IsExpected(const ApplicationId& id) const;
  void Schedule(const ApplicationId& id, Duration delay);
  void DoWhatIsDue();
  void StartUpload(const ApplicationId& id);
  Status Upload(const ApplicationId& id, std::span<const LogFolder> containers) const;
  void OnUploaded(const ApplicationId& id, std::span<const LogFolder> containers,
                  const Status& outcome);
  void Remove(const ApplicationId& id, std::optional<Duration> delay);

  const Settings& settings_;
  const NodeId& node_;
  Janitor& janitor_;
  const fs::path notes_;  // A kept::Upload for each application that has logs to upload.
  std::multiset<ApplicationId> held_;
  std::multimap<Time, ApplicationId> due_;
  std::map<ApplicationId, Duration> back_offs_;
  std::set<ApplicationId> uploading_;
  bool has_retired_ = false;
  rpc::Timer timer_;
  rpc::Timer patience_;
  rpc::Task on_flushed_;
  std::stop_source stop_;
  rpc::WorkerPool workers_;
};

}  // namespace heddle::nodemanager

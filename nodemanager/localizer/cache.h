#pragma once

#include <list>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "common/ids.h"
#include "nodemanager/janitor.h"
#include "nodemanager/localizer/resource.h"
#include "nodemanager/node_store.h"
#include "nodemanager/settings.h"
#include "rpc/net/worker_pool.h"

namespace heddle::nodemanager {

// Fetches each resource once for all who may share it. While public and private copies take more
// than the cache's size, those that have been unused longest are removed. An application's own
// copies stay until it ends. It belongs to the main loop.
class ResourceCache {
 public:
  // The path of a copy, which stays for as long as this is held.
  using Handle = std::shared_ptr<const fs::path>;
  using Done = absl::AnyInvocable<void(Result<Handle>)>;

  // Who asks.
  struct Owner {
    std::string user;
    ApplicationId application;
    Rights rights;
    // The application's. A fetch goes to the disk of one of them, which must exist and outlast it.
    std::vector<Lease> folders;
    std::shared_ptr<void> logs;  // A LogArchive::Hold.
  };

  // It must outlive its handles, and the main loop must not run again once it is destroyed.
  ResourceCache(const Settings& settings, Janitor& janitor, NodeStore& store);
  ~ResourceCache() { stop_.request_stop(); }

  // Takes back an earlier daemon's copy, if it is still there. `owner` is its application, if any.
  void Restore(const kept::Copy& copy, const Owner* owner);

  // Null unless the copy is there.
  Handle Find(const Resource& resource, const Owner& owner);

  // Calls `done` at once if the copy is there.
  void Acquire(const Resource& resource, const Owner& owner, Done done);

  // Its application has ended.
  void Forget(const Owner& owner);

 private:
  struct Entry;
  using Shelf = std::map<Resource, std::shared_ptr<Entry>>;

  void Place(Entry& entry, const fs::path& folder, const Owner* owner);
  void StartFetch(const std::shared_ptr<Entry>& entry, const Owner& owner);
  void FinishFetch(const std::shared_ptr<Entry>& entry, const Result<int64_t>& bytes);
  Handle Use(const std::shared_ptr<Entry>& entry);
  void Evict(Entry& entry);
  void Drop(const Entry& entry);
  void Trim();

  const Settings& settings_;
  Janitor& janitor_;
  NodeStore& store_;
  std::map<fs::path, Shelf> shelves_;  // By folder, relative to a local one.
  std::list<Entry*> unused_;           // Those that may be removed, oldest first.
  int64_t shared_bytes_ = 0;
  uint64_t fetches_ = 0;
  std::stop_source stop_;
  rpc::WorkerPool workers_;
};

}  // namespace heddle::nodemanager

#pragma once

#include <map>
#include <vector>

#include "nodemanager/container.h"
#include "nodemanager/shuffle/server.h"
#include "proto/hadoop/tokens.pb.h"
#include "rpc/security/crypto.h"

namespace heddle::nodemanager {

// What a node holds for each application that has had a container there, until that application
// ends: its folders, its own cached files, and its keys.
class Applications {
 public:
  // `shuffle` may be null. `on_shuffle` hears of each application that begins to use it.
  Applications(const NodeServices& node, ShuffleServer* shuffle,
               std::function<void(const ApplicationId&)> on_shuffle)
      : node_(node), shuffle_(shuffle), on_shuffle_(std::move(on_shuffle)) {}

  // Call it first. The cache gets its copies back too.
  void Restore(const NodeStore::Contents& stored);

  // A container of it is about to start.
  Status Join(const hadoop::ContainerTokenIdentifier& grant,
              const hadoop::ContainerLaunchContext& context);

  // Its folders go once its containers have let go of them.
  void Remove(const ApplicationId& id);

  // Null unless it is here.
  const ResourceCache::Owner* Find(const ApplicationId& id) const;
  std::vector<ApplicationId> List() const;
  bool Shuffles(const ApplicationId& id) const { return entries_.at(id).facts.has_shuffle_token(); }

  // An AM gets a new node token only with a new container, so the keys that it has used here stay
  // good for as long as its application does.
  void PinKey(const ApplicationId& id, int32_t key_id, const std::string& secret);
  rpc::SigningKeys PinnedKeys(const ApplicationId& id) const;

 private:
  struct Entry {
    kept::Application facts;
    ResourceCache::Owner owner;
  };

  Result<kept::Application> Introduce(const hadoop::ContainerTokenIdentifier& grant,
                                      const hadoop::ContainerLaunchContext& context) const;
  void Add(kept::Application facts);
  Status Share(const kept::Application& facts);

  const NodeServices& node_;
  ShuffleServer* shuffle_;
  std::function<void(const ApplicationId&)> on_shuffle_;
  std::map<ApplicationId, Entry> entries_;
};

}  // namespace heddle::nodemanager

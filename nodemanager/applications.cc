#include "nodemanager/applications.h"

#include "common/keys.h"
#include "common/text.h"
#include "nodemanager/folders.h"
#include "rpc/convert.h"
#include "rpc/security/audit.h"

namespace heddle::nodemanager {

void Applications::Restore(const NodeStore::Contents& stored) {
  for (const kept::Application& facts : stored.applications) {
    std::ignore = Share(facts);  // It was checked when it came.
    Add(facts);
  }
  for (const kept::Copy& copy : stored.copies) {
    node_.cache.Restore(copy, Find(rpc::FromWire(copy.application())));
  }
}

void Applications::Add(kept::Application facts) {
  const ApplicationId id = rpc::FromWire(facts.id());
  const auto [entry, is_new] =
      entries_.try_emplace(id, Entry{.owner = {facts.user(), id, Decode(facts.rights())}});
  if (is_new) {
    entry->second.owner.logs = node_.archive.Keep(id);
    for (const std::string& folder : facts.folders()) {
      entry->second.owner.folders.push_back(
          node_.janitor.LeaseOf(folder, node_.settings.delete_delay));
    }
  }
  entry->second.facts = std::move(facts);
}

Status Applications::Share(const kept::Application& facts) {
  if (shuffle_ == nullptr || !facts.has_shuffle_token()) return {};
  return shuffle_
      ->AddJob(rpc::FromWire(facts.id()), facts.shuffle_token(),
               {facts.folders().begin(), facts.folders().end()}, Decode(facts.rights()))
      .In(kShuffleService);
}

Result<kept::Application> Applications::Introduce(
    const hadoop::ContainerTokenIdentifier& grant,
    const hadoop::ContainerLaunchContext& context) const {
  const ApplicationId id = rpc::FromWire(grant.container_id()).application();
  const rpc::Caller user{grant.app_submitter(),
                         static_cast<Standing>(grant.GetExtension(node::standing))};
  const Result<Rights> rights = node_.settings.accounts.Choose(user.user, user.standing);
  rpc::AuditEntry{"node", "start", user, id.ToString()}.WriteIfRefused(rights.status());
  RETURN_IF_ERROR(rights.status());
  kept::Application facts;
  *facts.mutable_id() = rpc::ToWire(id);
  facts.set_user(user.user);
  *facts.mutable_rights() = Encode(*rights);
  for (const fs::path& root : node_.settings.local_folders) {
    facts.add_folders(root / ApplicationFolder(facts.user(), id));
  }
  kept::Upload upload;
  upload.set_user(facts.user());
  *upload.mutable_rights() = facts.rights();
  *upload.mutable_acls() = context.application_acls();
  RETURN_IF_ERROR(node_.archive.Expect(id, upload));
  return facts;
}

Status Applications::Join(const hadoop::ContainerTokenIdentifier& grant,
                          const hadoop::ContainerLaunchContext& context) {
  const ApplicationId id = rpc::FromWire(grant.container_id()).application();
  const auto known = entries_.find(id);
  bool has_changed = known == entries_.end();
  ASSIGN_OR_RETURN(kept::Application facts,
                   has_changed ? Introduce(grant, context) : known->second.facts);
  for (const hadoop::StringBytesMap& service : context.service_data()) {
    if (!node_.service_meta_data.contains(service.key())) {
      return Error(Code::kInvalidAuxService, "The auxService:{} does not exist. See {}",
                   Truncate(service.key(), 200), keys::kAuxServices.name);
    }
    has_changed |= !facts.has_shuffle_token() || facts.shuffle_token() != service.value();
    facts.set_shuffle_token(service.value());
  }
  if (!has_changed) return {};
  RETURN_IF_ERROR(Share(facts));
  std::ignore = node_.store.Put(facts);  // If it fails, so does the container's.
  if (facts.has_shuffle_token()) on_shuffle_(id);
  Add(std::move(facts));
  return {};
}

void Applications::Remove(const ApplicationId& id) {
  const auto entry = entries_.extract(id);
  if (!entry) return;
  node_.cache.Forget(entry.mapped().owner);
  node_.store.Erase(entry.mapped().facts);
  if (shuffle_ != nullptr) shuffle_->RemoveJob(id);
}

const ResourceCache::Owner* Applications::Find(const ApplicationId& id) const {
  const auto entry = entries_.find(id);
  return entry == entries_.end() ? nullptr : &entry->second.owner;
}

std::vector<ApplicationId> Applications::List() const {
  std::vector<ApplicationId> ids;
  ids.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) ids.push_back(id);
  return ids;
}

void Applications::PinKey(const ApplicationId& id, int32_t key_id, const std::string& secret) {
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) return;
  kept::Application& facts = entry->second.facts;
  if (facts.mutable_node_keys()->insert({key_id, secret}).second)
    std::ignore = node_.store.Put(facts);
}

rpc::SigningKeys Applications::PinnedKeys(const ApplicationId& id) const {
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) return {};
  const auto& keys = entry->second.facts.node_keys();
  return {keys.begin(), keys.end()};
}

}  // namespace heddle::nodemanager

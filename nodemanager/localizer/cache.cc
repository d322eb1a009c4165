#include "nodemanager/localizer/cache.h"

#include "common/text.h"
#include "nodemanager/folders.h"
#include "nodemanager/localizer/fetch.h"
#include "rpc/convert.h"

namespace heddle::nodemanager {
namespace {

fs::path ShelfOf(hadoop::LocalResourceVisibility visibility, const ResourceCache::Owner& owner) {
  if (visibility == hadoop::PUBLIC) return kFileCache;
  if (visibility == hadoop::PRIVATE) return UserFolder(owner.user) / kFileCache;
  return ApplicationFolder(owner.user, owner.application) / kFileCache;
}

}  // namespace

struct ResourceCache::Entry {
  bool is_shared() const { return resource.visibility != hadoop::APPLICATION; }

  kept::Copy Describe() const {
    kept::Copy copy;
    *copy.mutable_resource() = resource.ToWire();
    copy.set_shelf(shelf);
    copy.set_folder(*folder);
    copy.set_bytes(bytes.value_or(0));
    if (!is_shared()) *copy.mutable_application() = rpc::ToWire(application);
    return copy;
  }

  Resource resource;
  fs::path shelf;
  ApplicationId application;
  std::vector<Lease> parents;
  Lease folder;
  fs::path path;
  std::optional<int64_t> bytes;  // Set once it is fetched.
  std::vector<Done> waiters;
  int users = 0;
  bool is_evicted = false;
  std::optional<std::list<Entry*>::iterator> place_in_unused;
};

ResourceCache::ResourceCache(const Settings& settings, Janitor& janitor, NodeStore& store)
    : settings_(settings), janitor_(janitor), store_(store), workers_(settings.fetch_threads) {}

void ResourceCache::Restore(const kept::Copy& copy, const Owner* owner) {
  const Result<Resource> resource = Resource::Read(copy.resource());
  const fs::path folder = copy.folder();
  if (!resource.ok() || (copy.has_application() && owner == nullptr) ||
      ListFolder(folder).empty()) {
    return store_.Erase(copy);
  }
  const auto entry = shelves_[copy.shelf()][*resource] = std::make_shared<Entry>(
      Entry{.resource = *resource, .shelf = copy.shelf(), .bytes = copy.bytes()});
  Place(*entry, folder, owner);
  fetches_ = std::max<uint64_t>(fetches_, ParseInt(folder.filename().native()).value_or(0));
  if (!entry->is_shared()) return;
  shared_bytes_ += copy.bytes();
  entry->place_in_unused = unused_.insert(unused_.end(), entry.get());
}

ResourceCache::Handle ResourceCache::Find(const Resource& resource, const Owner& owner) {
  const auto shelf = shelves_.find(ShelfOf(resource.visibility, owner));
  if (shelf == shelves_.end()) return nullptr;
  const auto entry = shelf->second.find(resource);
  return entry != shelf->second.end() && entry->second->bytes ? Use(entry->second) : nullptr;
}

void ResourceCache::Acquire(const Resource& resource, const Owner& owner, Done done) {
  const fs::path shelf = ShelfOf(resource.visibility, owner);
  // A disk may have failed, or the user may have another account by now.
  if (const std::shared_ptr<Entry> old = shelves_[shelf][resource]; old != nullptr && old->bytes) {
    struct stat info {};
    const bool is_there = lstat(old->path.c_str(), &info) == 0;
    if (!is_there || (resource.visibility == hadoop::PRIVATE &&
                      Rights::OfOwner(*old->folder).uid != owner.rights.uid))
      Evict(*old);
  }
  std::shared_ptr<Entry>& entry = shelves_[shelf][resource];
  if (entry == nullptr) {
    entry = std::make_shared<Entry>(Entry{resource, shelf});
    StartFetch(entry, owner);
  }
  if (entry->bytes) return done(Use(entry));
  entry->waiters.push_back(std::move(done));
}

void ResourceCache::Place(Entry& entry, const fs::path& folder, const Owner* owner) {
  entry.folder = entry.is_shared() ? janitor_.LeaseOf(folder)
                                   : janitor_.LeaseOf(folder, settings_.delete_delay,
                                                      folder.parent_path().parent_path());
  entry.path = folder / fs::path(entry.resource.source).filename();
  if (entry.is_shared() || owner == nullptr) return;
  entry.application = owner->application;
  entry.parents = owner->folders;
}

void ResourceCache::StartFetch(const std::shared_ptr<Entry>& entry, const Owner& owner) {
  const fs::path root = RootOf(*owner.folders[++fetches_ % owner.folders.size()]);
  Place(*entry, root / entry->shelf / std::to_string(fetches_), &owner);
  // The user must not be able to change what others will run.
  const bool is_public = entry->resource.visibility == hadoop::PUBLIC;
  const SourceUser user{owner.user,
                        is_public && owner.rights.is_other() ? Rights::OfPublic() : owner.rights};
  // The worker reads only fields that no longer change, and hands its reference back.
  workers_.Post([this, entry = entry, user, is_public]() mutable {
    const Status made = entry->is_shared()
                            ? MakeFolderFor(user.rights, *entry->folder, is_public ? 0755 : 0700)
                            : Status();
    Result<int64_t> bytes = made.ok() ? Fetch(entry->resource, user, entry->path, settings_.sources,
                                              {settings_.max_unpacked_bytes, stop_.get_token()})
                                      : made;
    rpc::EventLoop::Main().Post(
        [this, entry = std::move(entry), bytes = std::move(bytes)] { FinishFetch(entry, bytes); });
  });
}

void ResourceCache::FinishFetch(const std::shared_ptr<Entry>& entry, const Result<int64_t>& bytes) {
  if (!bytes.ok()) {
    Drop(*entry);  // The next container may try again.
    for (Done& done : std::exchange(entry->waiters, {})) done(bytes.status());
    return;
  }
  entry->bytes = *bytes;
  // Its application may have ended meanwhile.
  if (shelves_.contains(entry->shelf)) std::ignore = store_.Put(entry->Describe());
  if (entry->is_shared()) shared_bytes_ += *bytes;
  const Handle handle = Use(entry);
  Trim();
  for (Done& done : std::exchange(entry->waiters, {})) done(handle);
}

ResourceCache::Handle ResourceCache::Use(const std::shared_ptr<Entry>& entry) {
  ++entry->users;
  if (const auto place = std::exchange(entry->place_in_unused, std::nullopt)) unused_.erase(*place);
  return {&entry->path, [this, entry](const fs::path*) {
            if (--entry->users > 0 || !entry->is_shared() || entry->is_evicted) return;
            entry->place_in_unused = unused_.insert(unused_.end(), entry.get());
            Trim();
          }};
}

void ResourceCache::Trim() {
  while (shared_bytes_ > settings_.cache_bytes && !unused_.empty()) Evict(*unused_.front());
}

void ResourceCache::Evict(Entry& entry) {
  entry.is_evicted = true;
  if (entry.place_in_unused) unused_.erase(*entry.place_in_unused);
  if (entry.is_shared()) shared_bytes_ -= entry.bytes.value_or(0);
  store_.Erase(entry.Describe());
  Drop(entry);
}

void ResourceCache::Drop(const Entry& entry) {
  const auto shelf = shelves_.find(entry.shelf);
  if (shelf == shelves_.end()) return;
  if (const auto found = shelf->second.find(entry.resource);
      found != shelf->second.end() && found->second.get() == &entry) {
    shelf->second.erase(found);
  }
  if (shelf->second.empty()) shelves_.erase(shelf);
}

void ResourceCache::Forget(const Owner& owner) {
  const auto shelf = shelves_.extract(ShelfOf(hadoop::APPLICATION, owner));
  if (!shelf) return;
  for (const auto& [resource, entry] : shelf.mapped()) store_.Erase(entry->Describe());
}

}  // namespace heddle::nodemanager

#include "nodemanager/localizer/cache.h"

#include "nodemanager/folders.h"
#include "nodemanager/localizer/fetch.h"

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

  Resource resource;
  fs::path shelf;
  std::vector<Lease> parents;
  Lease folder;
  fs::path path;
  std::optional<int64_t> bytes;  // Set once it is fetched.
  std::vector<Done> waiters;
  int users = 0;
  std::optional<std::list<Entry*>::iterator> place_in_unused;
};

ResourceCache::ResourceCache(const Settings& settings, Janitor& janitor)
    : settings_(settings), janitor_(janitor), workers_(settings.fetch_threads) {}

void ResourceCache::Acquire(const Resource& resource, const Owner& owner, Done done) {
  const fs::path shelf = ShelfOf(resource.visibility, owner);
  std::shared_ptr<Entry>& entry = shelves_[shelf][resource];
  if (entry == nullptr) {
    entry = std::make_shared<Entry>(Entry{resource, shelf});
    StartFetch(entry, owner);
  }
  if (entry->bytes) return done(Use(entry));
  entry->waiters.push_back(std::move(done));
}

void ResourceCache::StartFetch(const std::shared_ptr<Entry>& entry, const Owner& owner) {
  const fs::path& root = settings_.local_folders[++fetches_ % settings_.local_folders.size()];
  entry->folder = janitor_.LeaseOf(root / entry->shelf / std::to_string(fetches_),
                                   entry->is_shared() ? Duration::zero() : settings_.delete_delay);
  if (!entry->is_shared()) entry->parents = owner.folders;
  entry->path = *entry->folder / fs::path(entry->resource.source).filename();
  // The worker reads only fields that no longer change, and hands its reference back.
  workers_.Post([this, entry = entry]() mutable {
    Result<int64_t> bytes =
        Fetch(entry->resource, entry->path, {settings_.max_unpacked_bytes, stop_.get_token()});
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
  if (entry->is_shared()) shared_bytes_ += *bytes;
  const Handle handle = Use(entry);
  Trim();
  for (Done& done : std::exchange(entry->waiters, {})) done(handle);
}

ResourceCache::Handle ResourceCache::Use(const std::shared_ptr<Entry>& entry) {
  ++entry->users;
  if (const auto place = std::exchange(entry->place_in_unused, std::nullopt)) unused_.erase(*place);
  return {&entry->path, [this, entry](const fs::path*) {
            if (--entry->users > 0 || !entry->is_shared()) return;
            entry->place_in_unused = unused_.insert(unused_.end(), entry.get());
            Trim();
          }};
}

void ResourceCache::Trim() {
  while (shared_bytes_ > settings_.cache_bytes && !unused_.empty()) {
    const Entry& oldest = *unused_.front();
    unused_.pop_front();
    shared_bytes_ -= oldest.bytes.value_or(0);
    Drop(oldest);
  }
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
  shelves_.erase(ShelfOf(hadoop::APPLICATION, owner));
}

}  // namespace heddle::nodemanager

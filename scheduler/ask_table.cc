#include "scheduler/ask_table.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace heddle::scheduler {
namespace {

using Rows = decltype(AskTable::Group::hosts);

size_t RowCount(const AskTable::Group& group) {
  return (group.total.count > 0 ? 1 : 0) + group.hosts.size() + group.racks.size();
}

double MemoryMb(const AskTable::Group& group) {
  return static_cast<double>(group.size.memory_mb()) * group.total.count;
}

void CountDown(Rows& rows, Rows::iterator row) {
  if (--row->second.count == 0) rows.erase(row);
}

void CountUp(AskTable::Row& row, bool relax_locality) {
  if (row.count == 0) row.relax_locality = relax_locality;
  if (row.count < std::numeric_limits<int32_t>::max()) ++row.count;
}

}  // namespace

void AskTable::CountOpen(const std::pair<int, Resources>& kind, int change) {
  auto* entry = std::ranges::lower_bound(open_sizes_, kind, {}, &OpenSize::kind);
  if (entry == open_sizes_.end() || entry->kind != kind) entry = open_sizes_.insert(entry, {kind});
  entry->groups += change;
  if (entry->groups == 0) open_sizes_.erase(entry);
}

template <typename Change>
void AskTable::Edit(const AskKey& key, Change change) {
  auto entry = wanted_.find(key);
  const bool was_wanted = entry != wanted_.end();
  if (!was_wanted) entry = idle_.try_emplace(key).first;
  Group& group = entry->second;
  const bool was_open = group.is_open();
  const std::pair old_kind(group.pool, group.size);

  row_count_ -= RowCount(group);
  wanted_memory_mb_ -= MemoryMb(group);
  change(group);
  row_count_ += RowCount(group);
  wanted_memory_mb_ += MemoryMb(group);

  if (const std::pair kind(group.pool, group.size);
      was_open != group.is_open() || kind != old_kind) {
    if (was_open) CountOpen(old_kind, -1);
    if (group.is_open()) CountOpen(kind, 1);
  }
  const bool is_wanted = group.total.count > 0;
  if (was_wanted && is_wanted) return;
  group.waits_since = kNever;
  auto node = (was_wanted ? wanted_ : idle_).extract(entry);
  if (RowCount(node.mapped()) > 0 || node.mapped().held > 0) {
    (is_wanted ? wanted_ : idle_).insert(std::move(node));
  }
}

bool AskTable::Set(const Ask& ask) {
  bool is_new = true;
  Edit(ask.key, [&](Group& group) {
    const Row row{ask.count, ask.relax_locality};
    Rows& rows = IsRack(ask.location) ? group.racks : group.hosts;
    if (ask.location == kAnywhere) {
      is_new = !group.is_open() || group.size != ask.size || group.pool != ask.pool ||
               group.total.relax_locality != ask.relax_locality;
      group.size = ask.size;
      group.pool = ask.pool;
      group.total = row;
    } else if (ask.count > 0) {
      rows[ask.location] = row;
    } else {
      rows.erase(ask.location);
    }
  });
  return is_new;
}

AskTable::Taken AskTable::Take(const AskKey& key, const NodeId& node, const std::string& rack) {
  Taken taken{key};
  Edit(key, [&](Group& group) {
    taken.size = group.size;
    taken.pool = group.pool;
    taken.relax_total = group.total.relax_locality;
    --group.total.count;
    if (const auto row = group.racks.find(rack); row != group.racks.end()) {
      taken.rack = rack;
      taken.relax_rack = row->second.relax_locality;
      CountDown(group.racks, row);
    }
    if (group.hosts.empty()) return;
    auto row = group.hosts.find(node.ToString());
    if (row == group.hosts.end()) row = group.hosts.find(node.host);
    if (row != group.hosts.end()) {
      taken.host = row->first;
      CountDown(group.hosts, row);
      group.waits_since = kNever;  // Waiting has paid, so it may wait again.
    }
  });
  return taken;
}

void AskTable::Restore(const Taken& taken) {
  Edit(taken.key, [&](Group& group) {
    if (group.total.count == 0) std::tie(group.size, group.pool) = std::tie(taken.size, taken.pool);
    CountUp(group.total, taken.relax_total);
    if (!taken.rack.empty()) CountUp(group.racks[taken.rack], taken.relax_rack);
    if (!taken.host.empty()) CountUp(group.hosts[taken.host], true);
  });
}

void AskTable::AddHeld(const AskKey& key, int change) {
  Edit(key, [change](Group& group) { group.held += change; });
}

std::optional<Resources> AskTable::SmallestSize(int pool) const {
  std::optional<Resources> smallest;
  for (const auto& [kind, groups] : open_sizes_) {
    if (kind.first == pool) smallest = Min(kind.second, smallest.value_or(kind.second));
  }
  return smallest;
}

}  // namespace heddle::scheduler

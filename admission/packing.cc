#include "admission/packing.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace heddle::admission {

Resources Sum(const Sizes& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), Resources());
}

bool Packs(std::span<const Resources> sizes, std::span<Resources> rooms) {
  if (sizes.empty()) return true;
  return std::ranges::any_of(rooms, [&](Resources& room) {
    if (!sizes[0].FitsIn(room)) return false;
    room -= sizes[0];
    const bool packs = Packs(sizes.subspan(1), rooms);
    room += sizes[0];
    return packs;
  });
}

namespace {

bool PacksWhenEmpty(const Sizes& sizes, const scheduler::Pool& pool) {
  const auto is_held = [&](const Resources& size) { return pool.AnyNodeHolds(size); };
  if (!std::ranges::all_of(sizes, is_held)) return false;
  std::vector<Resources> rooms;
  for (const auto& [limit, count] : pool.limits) {
    rooms.insert(rooms.end(), std::min<size_t>(count, sizes.size()), limit);
  }
  return Packs(sizes, rooms);
}

}  // namespace

bool IsPossible(const Sizes& sizes, const scheduler::AppSeat& seat) {
  for (const scheduler::Seat* level = seat.parent; level != nullptr; level = level->parent) {
    if (!Sum(sizes).FitsIn(level->maximum)) return false;
  }
  return PacksWhenEmpty(sizes, *seat.pool);
}

}  // namespace heddle::admission

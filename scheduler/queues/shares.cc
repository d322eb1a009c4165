#include "scheduler/queues/shares.h"

#include <algorithm>

namespace heddle::scheduler {
namespace {

enum Kind { kSteady, kCurrent };

constexpr double kLeastWeight = 1e-12;

// The level at which claims of clamp(weight * level, floor, cap) use up `spare` beyond the floors.
double WaterLevel(std::span<const Claim> claims, int type, double spare) {
  // Each claim starts to rise at one level, and stops at another.
  std::vector<std::pair<double, double>> turns;
  for (const Claim& claim : claims) {
    if (claim.cap[type] <= claim.floor[type]) continue;
    const double weight = std::max(claim.weight, kLeastWeight);
    turns.emplace_back(static_cast<double>(claim.floor[type]) / weight, weight);
    turns.emplace_back(static_cast<double>(claim.cap[type]) / weight, -weight);
  }
  std::ranges::sort(turns);
  double level = 0;
  long double slope = 0;
  for (const auto& [turn, change] : turns) {
    const auto rise = static_cast<double>(slope * (turn - level));
    if (rise > spare) return level + static_cast<double>(spare / slope);
    spare -= rise;
    level = turn;
    slope += change;
  }
  return level;
}

Resources ShareOf(const QueueSeat& seat, Kind kind) {
  if (seat.parent == nullptr) return seat.ceiling;
  const QueueSeat& parent = *seat.parent_queue();
  const Resources total = ShareOf(parent, kind);
  if (std::exchange(parent.divisions[kind].divided, total) != total) {
    std::vector<const QueueSeat*> seats;
    std::vector<Claim> claims;
    for (const auto& [name, child] : parent.queue->children) {
      const QueueSeat& sibling = child->SeatIn(*seat.pool);
      sibling.divisions[kind].own_part = {};
      if (kind == kCurrent && child->running == 0) continue;
      seats.push_back(&sibling);
      claims.push_back({sibling.weight, sibling.guarantee, sibling.ceiling});
    }
    const std::vector<Resources> parts = Divide(total, claims);
    for (size_t i = 0; i < seats.size(); ++i) seats[i]->divisions[kind].own_part = parts[i];
  }
  return seat.divisions[kind].own_part;
}

}  // namespace

std::vector<Resources> Divide(const Resources& total, std::span<const Claim> claims) {
  std::vector<Resources> parts(claims.size());
  for (int type = 0; type < Resources::kMaxTypes; ++type) {
    if (total[type] == 0) continue;
    const auto floor_of = [type](const Claim& claim) {
      return static_cast<double>(std::min(claim.floor[type], claim.cap[type]));
    };
    double floors = 0;
    for (const Claim& claim : claims) floors += floor_of(claim);
    const auto whole = static_cast<double>(total[type]);
    const double level = floors < whole ? WaterLevel(claims, type, whole - floors) : 0;
    const double shrink = floors > whole ? whole / floors : 1;
    for (size_t i = 0; i < claims.size(); ++i) {
      const double part =
          std::max(floor_of(claims[i]) * shrink, std::max(claims[i].weight, kLeastWeight) * level);
      parts[i][type] = std::min(Resources::Clamp(part + 1e-3), claims[i].cap[type]);
    }
  }
  return parts;
}

Resources SteadyShare(const QueueSeat& queue) { return ShareOf(queue, kSteady); }

Resources CurrentShare(const QueueSeat& queue) { return ShareOf(queue, kCurrent); }

void ForgetCurrentShares(const Queue& parent) {
  for (const auto& seat : parent.seats) seat->divisions[kCurrent].divided.reset();
}

}  // namespace heddle::scheduler

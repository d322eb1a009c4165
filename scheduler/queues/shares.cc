#include "scheduler/queues/shares.h"

#include <algorithm>

namespace heddle::scheduler {
namespace {

enum Kind { kSteady, kCurrent };

// Raises the parts of `type` in proportion to their weights, until `spare` is used up or each has
// reached its cap. Returns what is left.
template <typename WeightOf>
double Fill(std::span<const Claim> claims, int type, WeightOf weight_of, double spare,
            std::vector<double>& parts) {
  // As a common level rises, each part starts to rise with it at one point, and stops at another.
  std::vector<std::pair<double, double>> turns;
  for (size_t i = 0; i < claims.size(); ++i) {
    const double weight = weight_of(claims[i]);
    const auto cap = static_cast<double>(claims[i].cap[type]);
    if (weight == 0 || cap <= parts[i]) continue;
    turns.emplace_back(parts[i] / weight, weight);
    turns.emplace_back(cap / weight, -weight);
  }
  std::ranges::sort(turns);
  double level = 0;
  long double slope = 0;
  for (const auto& [turn, change] : turns) {
    const auto rise = static_cast<double>(slope * (turn - level));
    if (rise > spare) {
      level += static_cast<double>(std::exchange(spare, 0) / slope);
      break;
    }
    spare -= rise;
    level = turn;
    slope += change;
  }
  for (size_t i = 0; i < claims.size(); ++i) {
    parts[i] = std::clamp(weight_of(claims[i]) * level, parts[i],
                          static_cast<double>(claims[i].cap[type]));
  }
  return spare;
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
  std::vector<Resources> shares(claims.size());
  std::vector<double> parts(claims.size());
  for (int type = 0; type < Resources::kMaxTypes; ++type) {
    if (total[type] == 0) continue;
    double floors = 0;
    for (size_t i = 0; i < claims.size(); ++i) {
      floors += parts[i] =
          static_cast<double>(std::min(claims[i].floor[type], claims[i].cap[type]));
    }
    const auto whole = static_cast<double>(total[type]);
    if (floors < whole) {
      const double left = Fill(
          claims, type, [](const Claim& claim) { return claim.weight; }, whole - floors, parts);
      Fill(
          claims, type, [](const Claim& claim) { return claim.weight == 0 ? 1.0 : 0.0; }, left,
          parts);
    }
    const double shrink = floors > whole ? whole / floors : 1;
    for (size_t i = 0; i < claims.size(); ++i) {
      shares[i][type] = Resources::Clamp(parts[i] * shrink + 1e-4);
    }
  }
  return shares;
}

Resources SteadyShare(const QueueSeat& queue) { return ShareOf(queue, kSteady); }

Resources CurrentShare(const QueueSeat& queue) { return ShareOf(queue, kCurrent); }

void ForgetCurrentShares(const Queue& parent) {
  for (const auto& seat : parent.seats) seat->divisions[kCurrent].divided.reset();
}

}  // namespace heddle::scheduler

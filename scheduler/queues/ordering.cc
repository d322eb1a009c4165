#include "scheduler/queues/ordering.h"

#include <cmath>

namespace heddle::scheduler {
namespace {

// Room for any priority between two tiers.
constexpr int64_t kTier = int64_t{1} << 33;
// Between equals, the larger guarantee goes first, and then the older queue.
constexpr int64_t kSiblings = 1 << 18;

double Ratio(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

int ScarcestType(const QueueSeat& queue, const Resources& amounts) {
  const Resources& whole = queue.pool->capacity;
  if (!queue.queue->spec->dominant || whole.memory_mb() == 0) return 0;
  int scarcest = 0;
  for (int type = 1; type < Resources::kMaxTypes; ++type) {
    if (whole[type] == 0) continue;
    if (Ratio(amounts[type], whole[type]) > Ratio(amounts[scarcest], whole[scarcest])) {
      scarcest = type;
    }
  }
  return scarcest;
}

Rank FairRank(const QueueSeat& seat, const QueueSeat& parent) {
  const int type = ScarcestType(parent, seat.charged);
  const int64_t sequence = seat.queue->sequence;
  if (seat.charged[type] < seat.guarantee[type]) {
    return {0, Ratio(seat.charged[type], seat.guarantee[type]), sequence};
  }
  const auto load = static_cast<double>(Measure(parent, seat.charged));
  // A queue of weight 0 gets only what nobody else wants.
  return seat.weight > 0 ? Rank{1, load / seat.weight, sequence} : Rank{2, load, sequence};
}

Rank UtilizationRank(const QueueSeat& seat, const QueueSeat& parent) {
  const int64_t load = Measure(parent, seat.charged);
  const int64_t guarantee = Measure(parent, seat.guarantee);
  const bool by_priority = parent.queue->spec->ordering == Ordering::kPriority;
  const int64_t priority = by_priority ? seat.queue->spec->priority : 0;
  if (guarantee == 0) {
    return {2 * kTier - priority, static_cast<double>(load), seat.queue->sequence};
  }
  return {(load < guarantee ? 0 : kTier) - priority, Ratio(load, guarantee),
          seat.queue->sequence - guarantee * kSiblings};
}

}  // namespace

int64_t Measure(const QueueSeat& queue, const Resources& amounts) {
  const int type = ScarcestType(queue, amounts);
  if (type == 0) return amounts.memory_mb();
  const Resources& whole = queue.pool->capacity;
  return Resources::Clamp(
      std::round(Ratio(amounts[type], whole[type]) * static_cast<double>(whole.memory_mb())));
}

Resources Unmeasure(const QueueSeat& queue, double load) {
  const Resources& whole = queue.pool->capacity;
  Resources amounts = Resources::Unlimited();
  if (queue.queue->spec->dominant && whole.memory_mb() > 0) {
    amounts = whole.Times(load / static_cast<double>(whole.memory_mb()));
  }
  amounts[0] = Resources::Clamp(load);
  return amounts;
}

double WeightOf(const AppSeat& seat) {
  const App& app = *seat.app;
  const QueueSpec& spec = *app.queue->spec;
  double weight = spec.weighs_priority ? 1.0 + std::max(app.priority, 0) : 1;
  if (spec.weighs_size) {
    const auto held_mb = static_cast<double>(seat.used().memory_mb());
    weight *= std::log2(2 + held_mb + app.asks.wanted_memory_mb());
  }
  return weight;
}

Rank RankOf(const QueueSeat& seat) {
  const QueueSeat& parent = *seat.parent_queue();
  return parent.queue->spec->ordering == Ordering::kFair ? FairRank(seat, parent)
                                                         : UtilizationRank(seat, parent);
}

Rank RankOf(const AppSeat& seat) {
  const App& app = *seat.app;
  if (app.queue->spec->ordering == Ordering::kFifo) {
    return {-int64_t{app.priority}, 0, app.sequence};
  }
  return {0, static_cast<double>(Measure(seat.leaf(), seat.charged)) / WeightOf(seat),
          app.sequence - app.priority * (kTier / 4)};
}

bool Precedes(const AppSeat& a, const AppSeat& b) {
  const Seat* left = &a.leaf();
  const Seat* right = &b.leaf();
  if (left == right) return a.rank < b.rank;
  while (left->depth > right->depth) left = left->parent;
  while (right->depth > left->depth) right = right->parent;
  while (left->parent != right->parent) {
    left = left->parent;
    right = right->parent;
  }
  return left->rank < right->rank;
}

}  // namespace heddle::scheduler

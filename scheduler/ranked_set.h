#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "common/prefetch.h"
#include "common/resources.h"

namespace heddle::scheduler {

// A place in line. Lower goes first.
struct Rank {
  bool operator==(const Rank&) const = default;
  bool operator<(const Rank& other) const {
    if (tier != other.tier) return tier < other.tier;
    return value != other.value ? value < other.value : tiebreak < other.tiebreak;
  }

  int64_t tier = 0;
  double value = 0;
  int64_t tiebreak = 0;
};

// For members that want room: the bound is the least that any of them wants.
struct Demand {
  static Resources Merge(const Resources& a, const Resources& b) { return Min(a, b); }
  static bool Matches(const Resources& bound, const Resources& room) { return bound.FitsIn(room); }
};

// For members that have room: the bound is the most that any of them has.
struct Supply {
  static Resources Merge(const Resources& a, const Resources& b) { return Max(a, b); }
  static bool Matches(const Resources& bound, const Resources& size) { return size.FitsIn(bound); }
};

// Answers "which is the first member, by rank, whose amount matches this one?". It orders a queue's
// children and a rack's nodes alike.
//
// It is a tournament tree in an array. Each entry holds the best rank beneath it and a bound on the
// amounts there, so a change costs log(members), and a search skips whole subtrees that cannot
// match. Bounds are taken type by type, so with mixed shapes a search may enter a subtree in vain.
template <typename Member, typename Side>
class RankedSet {
 public:
  using Slot = int;

  // The member takes no part in searches until Set().
  Slot Add(Member* member) {
    if (free_slots_.empty()) Grow();
    const Slot slot = free_slots_.back();
    free_slots_.pop_back();
    entries_[width() + slot].member = member;
    return slot;
  }

  void Remove(Slot slot) {
    Clear(slot);
    free_slots_.push_back(slot);
  }

  void Set(Slot slot, const Rank& rank, const Resources& amount) {
    const int leaf = width() + slot;
    const bool same_amount = entries_[leaf].winner != kNobody && bounds_[leaf] == amount;
    if (same_amount && entries_[leaf].rank == rank) return;
    entries_[leaf].rank = rank;
    entries_[leaf].winner = slot;
    if (!same_amount) bounds_[leaf] = amount;
    Climb(leaf, !same_amount);
  }

  void Clear(Slot slot) {
    if (std::exchange(entries_[width() + slot].winner, kNobody) != kNobody)
      Climb(width() + slot, true);
  }

  // Ahead of a change to `slot`. The upper levels are shared by so many that they are at hand.
  void PrefetchPath(Slot slot) const {
    for (int index = width() + slot; index >= kSharedEntries; index /= 2) {
      Prefetch(&entries_[index & ~1], 2 * sizeof(Entry));
      Prefetch(&bounds_[index & ~1], 2 * sizeof(Resources));
    }
  }

  bool empty() const { return entries_.empty() || entries_[1].winner == kNobody; }

  // The bound over all that take part, if any does.
  const Resources* bound() const { return empty() ? nullptr : &bounds_[1]; }

  // The best rank among them. Some member must take part.
  const Rank& best_rank() const { return entries_[1].rank; }

  // Offers each member that matches `amount` to `accept`, in rank order, and returns the first that
  // it takes, or null. `accept` must not change this set.
  template <typename Accept>
  Member* Find(const Resources& amount, Accept accept) const {
    const auto matches = [&](int index) {
      return entries_[index].winner != kNobody && Side::Matches(bounds_[index], amount);
    };
    if (entries_.empty() || !matches(1)) return nullptr;

    const auto later = [this](int a, int b) { return entries_[b].rank < entries_[a].rank; };
    absl::InlinedVector<int, 64> subtrees = {1};  // A heap.
    while (!subtrees.empty()) {
      std::ranges::pop_heap(subtrees, later);
      const int top = subtrees.back();
      subtrees.pop_back();
      const Slot winner = entries_[top].winner;
      Member* member = entries_[top].member;
      if (matches(width() + winner) && accept(*member)) return member;
      // What is left of the subtree hangs off the path to its winner.
      for (int index = width() + winner; index > top; index /= 2) {
        if (!matches(index ^ 1)) continue;
        subtrees.push_back(index ^ 1);
        std::ranges::push_heap(subtrees, later);
      }
    }
    return nullptr;
  }

 private:
  static constexpr Slot kNobody = -1;
  static constexpr int kSharedEntries = 256;

  struct Entry {
    Rank rank;
    Slot winner = kNobody;
    Member* member = nullptr;  // Of the winner. A leaf keeps its own.
  };

  int width() const { return static_cast<int>(entries_.size() / 2); }

  // Most changes are of rank alone, and most bounds stop changing well below the root.
  void Climb(int leaf, bool bound_changed) {
    for (int index = leaf / 2; index > 0; index /= 2) {
      const bool was_empty = entries_[index].winner == kNobody;
      ReplayRank(index);
      if (bound_changed)
        bound_changed = ReplayBound(index) || was_empty || entries_[index].winner == kNobody;
    }
  }

  void ReplayRank(size_t index) {
    const Entry& left = entries_[2 * index];
    const Entry& right = entries_[2 * index + 1];
    const bool right_wins =
        left.winner == kNobody || (right.winner != kNobody && right.rank < left.rank);
    entries_[index] = right_wins ? right : left;
  }

  // Returns whether it has changed.
  bool ReplayBound(size_t index) {
    const size_t left = entries_[2 * index].winner == kNobody ? 2 * index + 1 : 2 * index;
    const size_t right = entries_[2 * index + 1].winner == kNobody ? left : 2 * index + 1;
    const Resources bound = Side::Merge(bounds_[left], bounds_[right]);
    return std::exchange(bounds_[index], bound) != bound;
  }

  void Grow() {
    const int old_width = width();
    entries_.resize(std::max(2, 4 * old_width));
    std::copy_n(entries_.begin() + old_width, old_width, entries_.begin() + width());
    bounds_.resize(entries_.size());
    std::copy_n(bounds_.begin() + old_width, old_width, bounds_.begin() + width());
    for (int index = width() - 1; index > 0; --index) {
      ReplayRank(index);
      ReplayBound(index);
    }
    for (Slot slot = width() - 1; slot >= old_width; --slot) free_slots_.push_back(slot);
  }

  std::vector<Entry> entries_;     // [1] is the root. The leaves start at [width()].
  std::vector<Resources> bounds_;  // Beside each entry that has a winner.
  std::vector<Slot> free_slots_;
};

}  // namespace heddle::scheduler

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "common/resources.h"

namespace heddle::scheduler {

// A place in line. Lower goes first.
struct Rank {
  auto operator<=>(const Rank&) const = default;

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
    members_[slot] = member;
    return slot;
  }

  void Remove(Slot slot) {
    Clear(slot);
    members_[slot] = nullptr;
    free_slots_.push_back(slot);
  }

  void Set(Slot slot, const Rank& rank, const Resources& amount) {
    Store(slot, {rank, slot, amount});
  }

  void Clear(Slot slot) {
    if (entries_[width() + slot].winner != kNobody) Store(slot, {});
  }

  // The bound over all that take part, if any does.
  std::optional<Resources> bound() const {
    if (entries_.empty() || entries_[1].winner == kNobody) return std::nullopt;
    return entries_[1].bound;
  }

  // The best rank among them. Some member must take part.
  const Rank& best_rank() const { return entries_[1].rank; }

  // Offers each member that matches `amount` to `accept`, in rank order, and returns the first that
  // it takes, or null. `accept` must not change this set.
  template <typename Accept>
  Member* Find(const Resources& amount, Accept accept) const {
    const auto matches = [&](int index) {
      return entries_[index].winner != kNobody && Side::Matches(entries_[index].bound, amount);
    };
    if (entries_.empty() || !matches(1)) return nullptr;

    const auto later = [this](int a, int b) { return entries_[b].rank < entries_[a].rank; };
    absl::InlinedVector<int, 64> subtrees = {1};  // A heap.
    while (!subtrees.empty()) {
      std::ranges::pop_heap(subtrees, later);
      const int top = subtrees.back();
      subtrees.pop_back();
      const Slot winner = entries_[top].winner;
      if (matches(width() + winner) && accept(*members_[winner])) return members_[winner];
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

  struct Entry {
    Rank rank;
    Slot winner = kNobody;
    Resources bound;
  };

  int width() const { return static_cast<int>(members_.size()); }

  void Store(Slot slot, const Entry& leaf) {
    entries_[width() + slot] = leaf;
    for (int index = (width() + slot) / 2; index > 0; index /= 2) Replay(index);
  }

  void Replay(size_t index) {
    const Entry& left = entries_[2 * index];
    const Entry& right = entries_[2 * index + 1];
    if (left.winner == kNobody || right.winner == kNobody) {
      entries_[index] = left.winner == kNobody ? right : left;
    } else {
      const Entry& best = right.rank < left.rank ? right : left;
      entries_[index] = {best.rank, best.winner, Side::Merge(left.bound, right.bound)};
    }
  }

  void Grow() {
    const int old_width = width();
    members_.resize(std::max(1, 2 * old_width));
    entries_.resize(2 * members_.size());
    std::copy_n(entries_.begin() + old_width, old_width, entries_.begin() + width());
    for (int index = width() - 1; index > 0; --index) Replay(index);
    for (Slot slot = width() - 1; slot >= old_width; --slot) free_slots_.push_back(slot);
  }

  std::vector<Entry> entries_;  // [1] is the root. The leaves start at [width()].
  std::vector<Member*> members_;
  std::vector<Slot> free_slots_;
};

}  // namespace heddle::scheduler

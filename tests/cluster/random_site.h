#pragma once

#include <random>
#include <string>
#include <vector>

#include "cluster/site.h"

namespace heddle::cluster {

// How many seeds to try. Set HEDDLE_SEEDS for a longer search.
int Seeds(int by_default);

class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}

  int Below(int limit) { return static_cast<int>(random_() % limit); }
  bool OneIn(int odds) { return Below(odds) == 0; }

  template <typename Range>
  typename Range::value_type Pick(const Range& range) {
    return *std::next(range.begin(), Below(static_cast<int>(range.size())));
  }

 private:
  std::mt19937 random_;
};

// A tree of queues that either scheduler's file can describe.
struct RandomQueue {
  // Up to three levels beneath the root.
  static RandomQueue Make(Dice& dice, const std::string& path = "root", int depth = 0);

  std::vector<std::string> Leaves() const;

  std::string path;
  int weight = 1;
  int maximum_percent = 100;
  std::vector<RandomQueue> children;
};

// With `limits`, each queue also gets some of every other kind of limit and ordering.
Site RandomFair(const RandomQueue& root, Dice& dice, bool limits, SettingsMap settings);
Site RandomCapacity(const RandomQueue& root, Dice& dice, bool limits, SettingsMap settings);

}  // namespace heddle::cluster

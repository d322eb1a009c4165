#include "scheduler/ranked_set.h"

#include <array>
#include <random>

#include "support/support.h"

namespace heddle::scheduler {
namespace {

struct Item {
  std::optional<int> slot;
  std::optional<Resources> amount;
  Rank rank;
};

template <typename Side>
class RankedSetTest : public testing::Test {};

using Sides = testing::Types<Demand, Supply>;
TYPED_TEST_SUITE(RankedSetTest, Sides);

TYPED_TEST(RankedSetTest, OffersExactlyTheMatchesInRankOrder) {
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::array<Item, 37> items;
  RankedSet<Item, TypeParam> set;

  for (int step = 0; step < 5000; ++step) {
    Item& item = items.at(below(items.size()));
    if (!item.slot) item.slot = set.Add(&item);
    item.amount.reset();
    if (const int action = below(5); action == 0) {
      set.Remove(*std::exchange(item.slot, std::nullopt));
    } else if (action == 1) {
      set.Clear(*item.slot);
    } else {
      item = {item.slot, Resources(below(6), below(6)), {below(2), below(4) * 1.0, step}};
      set.Set(*item.slot, item.rank, *item.amount);
    }

    const Resources query(below(6), below(6));
    std::vector<const Item*> expected;
    for (const Item& each : items) {
      if (each.amount && TypeParam::Matches(*each.amount, query)) expected.push_back(&each);
    }
    std::ranges::sort(expected, std::less(), &Item::rank);
    std::vector<const Item*> offered;
    set.Find(query, [&](const Item& each) { return offered.emplace_back(&each) == nullptr; });
    ASSERT_EQ(offered, expected) << "at step " << step;
  }
}

}  // namespace
}  // namespace heddle::scheduler

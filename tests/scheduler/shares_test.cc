#include "scheduler/queues/shares.h"

#include <random>

#include "support/support.h"

namespace heddle::scheduler {
namespace {

using testing::ElementsAre;

std::vector<int64_t> DivideMemory(int64_t total, const std::vector<Claim>& claims) {
  std::vector<int64_t> parts;
  for (const Resources& part : Divide({total, 0}, claims)) parts.push_back(part.memory_mb());
  return parts;
}

Claim Of(double weight, int64_t floor = 0, int64_t cap = Resources::kUnlimited) {
  return {weight, {floor, 0}, {cap, 0}};
}

TEST(DivideTest, GoesByWeightBetweenFloorsAndCaps) {
  EXPECT_THAT(DivideMemory(120, {Of(1), Of(2)}), ElementsAre(40, 80));
  EXPECT_THAT(DivideMemory(120, {Of(1, 60), Of(2), Of(1)}), ElementsAre(60, 40, 20));
  EXPECT_THAT(DivideMemory(120, {Of(1), Of(9, 0, 20)}), ElementsAre(100, 20));
  EXPECT_THAT(DivideMemory(120, {Of(1, 100), Of(1, 200)}), ElementsAre(40, 80));
}

TEST(DivideTest, AWeightOfZeroGetsWhatIsLeft) {
  EXPECT_THAT(DivideMemory(120, {Of(0, 10), Of(1)}), ElementsAre(10, 110));
  EXPECT_THAT(DivideMemory(120, {Of(0), Of(8192, 0, 20), Of(0)}), ElementsAre(50, 20, 50));
}

TEST(DivideTest, GivesOutAllThatIsWantedAndNoMoreThanThereIs) {
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<int64_t>(random() % limit); };
  for (int round = 0; round < 5000; ++round) {
    std::vector<Claim> claims;
    int64_t wanted = 0;
    for (int64_t count = 1 + below(8); count > 0; --count) {
      const auto weight = static_cast<double>(below(3) * (1 + below(10'000'000)));
      wanted += claims.emplace_back(Of(weight, below(300), below(1000))).cap.memory_mb();
    }
    const int64_t total = below(3000);
    int64_t given = 0;
    for (const int64_t part : DivideMemory(total, claims)) given += part;
    ASSERT_LE(given, std::min(total, wanted)) << round;
    ASSERT_GT(given, std::min(total, wanted) - std::ssize(claims)) << round;
  }
}

}  // namespace
}  // namespace heddle::scheduler

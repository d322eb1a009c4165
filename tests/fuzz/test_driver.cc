#include <random>

#include <gtest/gtest.h>

#include "fuzz/target.h"

namespace heddle::fuzz {
namespace {

TEST(FuzzTest, AcceptsTheSeedsAndSurvivesTheirMutants) {
  constexpr int kMutants = 5000;
  std::mt19937 random(1);
  for (const std::string& seed : Seeds()) {
    EXPECT_TRUE(fuzz::Run(seed));
    int refused = 0;
    for (int i = 0; i < kMutants; ++i) {
      std::string mutant = seed;
      const size_t at = random() % mutant.size();
      const size_t removed = random() % 4;
      const size_t added = random() % 4;
      mutant.replace(at, removed, added, static_cast<char>(random()));
      refused += fuzz::Run(mutant) ? 0 : 1;
    }
    EXPECT_GT(refused, 0);
  }
}

}  // namespace
}  // namespace heddle::fuzz

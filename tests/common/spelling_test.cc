#include "common/spelling.h"

#include <array>

#include <gtest/gtest.h>

namespace heddle {
namespace {

constexpr auto kWords = std::to_array<std::string_view>(
    {"weight", "minResources", "maxResources", "maxRunningApps", "queueMaxAMShareDefault"});

TEST(SpellingTest, FindsWhatASlipOfTheHandHides) {
  for (const char* word : {"wieght", "weigt", "weights", "wright", "WEIGHT"}) {
    EXPECT_EQ(Nearest(word, kWords), "weight") << word;
  }
  EXPECT_EQ(Nearest("queuMaxAmShareDefualts", kWords), "queueMaxAMShareDefault");
}

TEST(SpellingTest, PrefersTheNearest) { EXPECT_EQ(Nearest("maxResource", kWords), "maxResources"); }

TEST(SpellingTest, OffersNothingForAnotherWord) {
  for (const char* word : {"", "w", "width", "maxReduces", "maxRunningJobs"}) {
    EXPECT_EQ(Nearest(word, kWords), std::nullopt) << word;
  }
}

}  // namespace
}  // namespace heddle

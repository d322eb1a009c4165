// Locality, reservations and resizing.

#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using std::chrono::milliseconds;
using std::chrono::minutes;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

std::vector<Ask> Near(const std::string& host, const std::string& rack, int count) {
  return {{{}, host, Gb(1), count}, {{}, rack, Gb(1), count}, Want(count)};
}

TEST(LocalityTest, WaitsForTheHostThenForTheRack) {
  TestCluster cluster(Capacity({{"node-locality-delay", "1"}}));
  for (const char* host : {"a", "b"}) cluster.AddNode(host, 1, "/left");
  for (const char* host : {"c", "d"}) cluster.AddNode(host, 1, "/right");
  const ApplicationId app = cluster.StartUnmanaged();
  EXPECT_THAT(cluster.Get(app, Near("a", "/left", 3)), SizeIs(1));
  EXPECT_THAT(cluster.Why(app), HasSubstr("waits briefly"));
  cluster.Pass(milliseconds(250));
  EXPECT_EQ(cluster.Get(app).at(0).node->host, "b");
  cluster.Pass(milliseconds(749));
  EXPECT_THAT(cluster.Get(app), IsEmpty());
  cluster.Pass(milliseconds(1));
  EXPECT_THAT(cluster.Get(app), SizeIs(1));
}

TEST(LocalityTest, DoesNotWaitForAHostThatIsNotThere) {
  TestCluster cluster(Capacity());
  cluster.AddNode("a", 4);
  EXPECT_THAT(cluster.Get(cluster.StartUnmanaged(), Near("datanode", "/far", 2)), SizeIs(2));
}

// A stream of small tasks keeps the room full. Returns how many end before `large` is served.
int EndsUntilServed(TestCluster& cluster, const ApplicationId& small, const ApplicationId& large,
                    Duration each) {
  int ends = 0;
  for (; ends < 50 && cluster.Count(large) == 0; ++ends) {
    cluster.Pass(each);
    cluster.Get(small);
    const auto containers = cluster->state().applications.at(small).Containers();
    if (!containers.empty()) cluster.Exited(containers[0]->id, 0);
  }
  return ends;
}

TEST(ReservationTest, ALargeContainerIsNotStarvedOnANode) {
  TestCluster cluster;
  cluster.AddNode("a", 8);
  const ApplicationId small = cluster.StartAsking("", Want(999));
  EXPECT_EQ(EndsUntilServed(cluster, small, cluster.StartAsking("", Want(1, 4)), milliseconds(1)),
            4);
}

TEST(ReservationTest, NorByAQueuesMaximum) {
  TestCluster cluster(Fair("<queue name='q'><maxResources>memory-mb=6144</maxResources></queue>"));
  cluster.AddNode("a", 32);
  const ApplicationId small = cluster.StartAsking("q", Want(999));
  EXPECT_EQ(EndsUntilServed(cluster, small, cluster.StartAsking("q", Want(1, 4)), milliseconds(1)),
            4);
}

TEST(ReservationTest, NorByTasksThatOutlastItsPatience) {
  TestCluster cluster;
  cluster.AddNode("a", 8);
  const ApplicationId small = cluster.StartAsking("", Want(999));
  EXPECT_LT(EndsUntilServed(cluster, small, cluster.StartAsking("", Want(1, 4)), minutes(10)), 10);
}

TEST(ReservationTest, LapsesIfTheRoomIsWhatItsNeighboursWaitFor) {
  TestCluster cluster;
  cluster.AddNode("a", 8);
  const ApplicationId gang = cluster.StartAsking("", Want(6));
  const ApplicationId large = cluster.StartAsking("", Want(1, 4));
  EXPECT_THAT(cluster.Get(gang, {Want(1)}), IsEmpty());
  EXPECT_THAT(cluster.Why(large), HasSubstr("Room on a:1 is kept for it"));
  EXPECT_THAT(cluster.Why(gang), HasSubstr("4096 MB, 1 vcore is kept for others"));
  cluster.Pass(scheduler::Holds::kPatience);
  EXPECT_THAT(cluster.Get(gang), SizeIs(1));
}

TEST(ReservationTest, GoesWithTheAskOrToWhicheverNodeHasRoomFirst) {
  TestCluster cluster;
  cluster.AddNode("a", 8);
  const ApplicationId small = cluster.StartAsking("", Want(6));
  const ApplicationId large = cluster.StartAsking("", Want(1, 4));
  cluster.Get(small, {Want(1)});
  cluster.Get(large, {Want(0)});
  EXPECT_EQ(cluster.Count(small), 7);
  cluster.Get(large, {Want(1, 4)});
  cluster.Get(small, {Want(1)});
  cluster.AddNode("b", 4);
  EXPECT_EQ(cluster.Count(large), 1);
  EXPECT_EQ(cluster.Count(small), 8);
}

class ResizeTest : public testing::Test {
 protected:
  ResizeTest() {
    cluster.AddNode("a", 6);
    app = cluster.StartUnmanaged();
    held = cluster.Get(app, {Want(2, 2)});
  }

  Allocation Change(int version, Resize::Kind kind, int64_t gigabytes) {
    return *cluster.Allocate(app, {.resizes = {{held[0].id, version, kind, Gb(gigabytes)}}});
  }

  TestCluster cluster;
  ApplicationId app;
  std::vector<GrantedContainer> held;
};

TEST_F(ResizeTest, ShrinksAtOnceAndGrowsWhenItsNodeHasRoom) {
  EXPECT_EQ(Change(0, Resize::Kind::kDecrease, 1).resized.at(0).size, Gb(1));
  EXPECT_THAT(Change(1, Resize::Kind::kIncrease, 6).resized, IsEmpty());
  cluster.AddNode("b", 8);
  EXPECT_THAT(cluster.Allocate(app)->resized, IsEmpty());
  const Result<Allocation> reply = cluster.Allocate(app, {.releases = {held[1].id}});
  ASSERT_THAT(reply->resized, SizeIs(1));
  EXPECT_EQ(reply->resized[0].version, 2);
  EXPECT_EQ(cluster.Report(app).used, Gb(6));
}

TEST_F(ResizeTest, RefusesAStaleOrSenselessChange) {
  EXPECT_EQ(Change(3, Resize::Kind::kIncrease, 3).refused_resizes.at(0).reason,
            "INCORRECT_CONTAINER_VERSION_ERROR");
  EXPECT_EQ(Change(0, Resize::Kind::kIncrease, 1).refused_resizes.at(0).reason,
            "RESOURCE_OUTSIDE_ALLOWED_RANGE");
  EXPECT_EQ(cluster.Report(app).used.memory_mb(), 4096);
}

TEST_F(ResizeTest, AWishToGrowEndsWithItsContainer) {
  Change(0, Resize::Kind::kIncrease, 6);
  cluster.Exited(held[0].id, 0);
  EXPECT_EQ(cluster.Why(app), "");
}

}  // namespace
}  // namespace heddle::cluster

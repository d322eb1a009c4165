#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using testing::HasSubstr;

Ask On(const std::string& label, int count) {
  Ask ask = Want(count);
  ask.label = label;
  return ask;
}

class LabelsTest : public testing::Test {
 protected:
  LabelsTest() {
    cluster.AddNode("plain", 2);
    cluster.AddLabelledNode("g", 8, "gpu");
    cluster.AddLabelledNode("s", 4, "ssd");
  }

  TestCluster cluster{Capacity({{"root.queues", "a,b"},
                                {"root.a.capacity", "50"},
                                {"root.b.capacity", "50"},
                                {"user-limit-factor", "-1"},
                                {"root.a.accessible-node-labels", "gpu,ssd"},
                                {"root.a.default-node-label-expression", "gpu"},
                                {"root.a.accessible-node-labels.gpu.capacity", "100"},
                                {"root.a.accessible-node-labels.gpu.maximum-capacity", "75"},
                                {"root.a.accessible-node-labels.ssd.capacity", "100"},
                                {"root.b.accessible-node-labels", " "}},
                               {{"yarn.node-labels.enabled", "true"},
                                {"heddle.node-labels", "ssd(exclusive=false)"},
                                {"yarn.resourcemanager.scheduler.monitor.enable", "true"}})};
};

TEST_F(LabelsTest, AQueueHasItsOwnLimitsOnEachLabel) {
  const ApplicationId app = cluster.StartUnmanaged("a");
  const Result<Allocation> reply = cluster.Allocate(app, {.asks = {Want(5)}});
  EXPECT_EQ(reply->granted.at(0).label, "gpu");
  EXPECT_EQ(reply->headroom.memory_mb(), 1024);
  cluster.Get(app, {Want(9)});
  EXPECT_EQ(cluster.Count(app), 6);
  EXPECT_THAT(cluster.Why(app), HasSubstr("gpu.maximum-capacity"));
}

TEST_F(LabelsTest, RefusesALabelThatCannotBeHad) {
  EXPECT_THAT(cluster.Allocate(cluster.StartUnmanaged("b"), {.asks = {On("gpu", 1)}}),
              Fails(Code::kInvalidLabel, "root.b may not use it"));
  EXPECT_THAT(cluster->applications().Move(cluster.StartAsking("a", Want(1)), {"alice"}, "b"),
              Fails(Code::kInvalid, "may not use the label gpu"));
  EXPECT_THAT(cluster->labels().Remove(std::vector<std::string>{"gpu"}, {"alice"}),
              Fails(Code::kFailed, "root.a lists it"));
}

TEST_F(LabelsTest, TasksBorrowNonExclusiveNodesAndGiveThemBack) {
  const ApplicationId borrower = cluster.StartAsking("b", Want(99));
  EXPECT_EQ(cluster.Count(borrower), 6);
  const ApplicationId owner = cluster.StartAsking("a", On("ssd", 3));
  cluster.Pass(std::chrono::minutes(1));
  EXPECT_EQ(cluster.Count(owner), 3);
  EXPECT_EQ(cluster.Count(borrower), 3);
}

TEST_F(LabelsTest, ARelabelledNodeKeepsItsContainers) {
  const ApplicationId app = cluster.StartAsking("a", Want(2));
  EXPECT_OK(cluster->labels().Assign({{{"g", 0}, ""}}, true, {"alice"}));
  cluster.Settle();
  EXPECT_EQ(cluster->reports().OfQueue("a")->containers, 2);
  cluster.Get(app, {Want(1)});
  EXPECT_THAT(cluster.Why(app), HasSubstr("there is no node labelled gpu"));
}

}  // namespace
}  // namespace heddle::cluster

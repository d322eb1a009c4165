#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using std::chrono::seconds;
using testing::AllOf;
using testing::HasSubstr;

// Queues a and b, at 25 and 75, unless `more` says otherwise.
Site TwoQueues(SettingsMap more = {}, const SettingsMap& settings = {}) {
  more.insert({{"root.queues", "a,b"}, {"root.a.capacity", "25"}, {"root.b.capacity", "75"}});
  return Capacity(more, settings);
}

int64_t GuaranteeMb(TestCluster& cluster, const std::string& queue) {
  return cluster->reports().OfQueue(queue).value().guarantee.memory_mb();
}

std::string Fault(const Site& site) { return site.Read().status.message(); }

TEST(CapacityFileTest, IsTheDefaultAndNeedsNoFile) {
  TestCluster cluster(Capacity({}, {{"yarn.scheduler.minimum-allocation-mb", "256"}}));
  cluster.AddNode("n", 4);
  EXPECT_EQ(cluster.Place(""), "root.default");
  EXPECT_THAT(cluster.Place("other"), HasSubstr("does not exist"));
  EXPECT_EQ(cluster.Get(cluster.StartUnmanaged(), {{.size{257, 1}, .count = 1}}).at(0).size,
            Resources(512, 1));
}

TEST(CapacityFileTest, RefusesWhatDoesNotAddUp) {
  EXPECT_THAT(Fault(TwoQueues({{"root.a.capacity", "2w"}})), HasSubstr("mix percentages"));
  EXPECT_THAT(Fault(TwoQueues({{"root.a.capacity", "lots"}, {"root.b.ordering-policy", "lifo"}})),
              AllOf(HasSubstr("'lots' is not a number"), HasSubstr("'lifo' is not fifo or fair")));
  EXPECT_THAT(Fault(TwoQueues({{"root.a.maximum-allocation-mb", "9999"}})), HasSubstr("the 8192"));
  EXPECT_THAT(Fault(TwoQueues({{"queue-mappings", "u:ann:c"}})), HasSubstr("c does not exist"));
  EXPECT_THAT(Fault(Capacity({{"root.queues", "p"},
                              {"root.p.capacity", "[memory=1Gi]"},
                              {"root.p.queues", "x"},
                              {"root.p.x.capacity", "[memory=2Gi]"}})),
              HasSubstr("have 2048 MB, but their parent has 1024 MB"));
  EXPECT_THAT(Fault(Capacity({}, {{"yarn.resourcemanager.scheduler.class", "com.example.Own"}})),
              HasSubstr("com.example.Own"));
  EXPECT_THAT(Fault(Capacity({}, {{"yarn.scheduler.minimum-allocation-mb", "9000"}})),
              HasSubstr("above the maximum"));
}

TEST(CapacitySharingTest, AmountsComeFirstThenPercentagesThenWeights) {
  TestCluster cluster(Capacity({{"legacy-queue-mode.enabled", "false"},
                                {"root.queues", "a,b,c,d"},
                                {"root.a.capacity", "[memory=8Gi,vcores=1]"},
                                {"root.b.capacity", "50"},
                                {"root.c.capacity", "1w"},
                                {"root.d.capacity", "3w"}}));
  cluster.AddNode("m", 4);
  EXPECT_EQ(GuaranteeMb(cluster, "a"), 4096);
  cluster.AddNode("n", 12);
  EXPECT_EQ(GuaranteeMb(cluster, "a"), 8192);
  EXPECT_EQ(GuaranteeMb(cluster, "b"), 4096);
  EXPECT_EQ(GuaranteeMb(cluster, "d"), 3072);
}

TEST(CapacitySharingTest, AQueueBorrowsUpToItsMaximum) {
  TestCluster cluster(TwoQueues({{"root.a.maximum-capacity", "50"}, {"user-limit-factor", "9"}}));
  cluster.AddNode("n", 16);
  const ApplicationId app = cluster.StartAsking("a", Want(99));
  EXPECT_EQ(cluster.Count(app), 8);
  EXPECT_THAT(cluster.Why(app), AllOf(HasSubstr("root.a.maximum-capacity"), HasSubstr("8192 MB")));
}

TEST(CapacitySharingTest, PriorityOrdersQueuesAndApplications) {
  TestCluster cluster(TwoQueues({{"root.ordering-policy", "priority-utilization"},
                                 {"root.a.priority", "1"},
                                 {"user-limit-factor", "9"}},
                                {{"yarn.cluster.max-application-priority", "5"}}));
  const ApplicationId b = cluster.StartAsking("b", Want(6));
  const ApplicationId early = cluster.StartAsking("a", Want(99));
  const ApplicationId urgent = cluster.StartAsking("a", Want(7));
  EXPECT_OK(cluster->applications().SetPriority(urgent, {"alice"}, 5));
  cluster.AddNode("n", 16);
  EXPECT_EQ(cluster.Count(b), 6);
  EXPECT_EQ(cluster.Count(urgent), 7);
  EXPECT_EQ(cluster.Count(early), 3);
}

TEST(CapacityUsersTest, AUserStopsAtTheFactorButCanAlwaysRunOneTask) {
  TestCluster cluster(TwoQueues());
  cluster.AddNode("n", 16);
  const ApplicationId small = cluster.StartAsking("a", Want(99), "ann");
  const ApplicationId large = cluster.StartAsking("a", Want(99, 6), "bob");
  EXPECT_EQ(cluster.Count(small), 4);
  EXPECT_EQ(cluster.Count(large), 1);
  EXPECT_THAT(cluster.Why(small), AllOf(HasSubstr("user ann may have 4096 MB in queue root.a"),
                                        HasSubstr("root.a.user-limit-factor")));
}

TEST(CapacityUsersTest, ActiveUsersShareByWeight) {
  TestCluster cluster(Capacity(
      {{"root.default.minimum-user-limit-percent", "10"}, {"root.user-settings.bob.weight", "2"}}));
  const ApplicationId ann = cluster.StartAsking("", Want(99), "ann");
  const ApplicationId bob = cluster.StartAsking("", Want(99), "bob");
  cluster.AddNode("n", 30);
  EXPECT_EQ(cluster.Count(ann), 10);
  EXPECT_EQ(cluster.Count(bob), 20);
  cluster.Get(bob, {Want(0)});
  cluster.AddNode("m", 30);
  EXPECT_EQ(cluster.Count(ann), 40);
}

TEST(CapacityLimitsTest, RefusesPastItsCountsOrWhenStopped) {
  TestCluster cluster(TwoQueues({{"maximum-applications", "8"}, {"root.b.state", "STOPPED"}}));
  EXPECT_EQ(cluster.Place("a"), "root.a");
  EXPECT_EQ(cluster.Place("a"), "root.a");
  EXPECT_THAT(cluster.Place("a"), HasSubstr("its 25% of yarn.scheduler.capacity.maximum-app"));
  EXPECT_THAT(cluster.Place("b"), HasSubstr("STOPPED"));
}

TEST(CapacityLimitsTest, LifetimesAreInheritedAndBounded) {
  TestCluster cluster(TwoQueues({{"root.maximum-application-lifetime", "100"},
                                 {"root.a.default-application-lifetime", "10"}}));
  const ApplicationId brief = cluster.StartUnmanaged("a");
  const ApplicationId extended = cluster.StartUnmanaged("a");
  const Time start = cluster->state().now;
  EXPECT_EQ(*cluster->applications().SetExpiry(extended, {"alice"}, start + seconds(999)),
            start + seconds(100));
  cluster.Pass(seconds(10));
  EXPECT_EQ(cluster.Report(brief).state, ApplicationState::kKilled);
  EXPECT_EQ(cluster.Report(extended).state, ApplicationState::kRunning);
  cluster.Pass(seconds(90));
  EXPECT_EQ(cluster.Report(extended).state, ApplicationState::kKilled);
}

TEST(CapacityPlacementTest, ALastNameMustBeUnique) {
  TestCluster cluster(TwoQueues({{"root.a.queues", "x,y"},
                                 {"root.a.x.capacity", "50"},
                                 {"root.a.y.capacity", "50"},
                                 {"root.b.queues", "x"},
                                 {"root.b.x.capacity", "100"}}));
  EXPECT_EQ(cluster.Place("y"), "root.a.y");
  EXPECT_EQ(cluster.Place("root.b.x"), "root.b.x");
  EXPECT_THAT(cluster.Place("x"), HasSubstr("ambiguous"));
  EXPECT_THAT(cluster.Place("b.x"), HasSubstr("Did you mean root.b.x?"));
}

TEST(CapacityPlacementTest, OldMappingsMakeLeavesWhoseGuaranteesAreRationed) {
  TestCluster cluster(TwoQueues({{"queue-mappings", "u:ann:a, g:staff:b.%user"},
                                 {"root.b.auto-create-child-queue.enabled", "true"},
                                 {"root.b.leaf-queue-template.capacity", "60"}}));
  cluster.AddNode("n", 40);
  EXPECT_EQ(cluster.Place("default", {"ann", {"staff"}}), "root.a");
  const ApplicationId first = cluster.Submit({.user = {"bob", {"staff"}}, .unmanaged = true});
  EXPECT_EQ(cluster.Place("", {"cy", {"staff"}}), "root.b.cy");
  EXPECT_THAT(cluster.Place("root.b.dee"), HasSubstr("Only a mapping rule"));
  EXPECT_EQ(GuaranteeMb(cluster, "cy"), 0);
  cluster.Kill(first);
  cluster.Pass(seconds(1));
  EXPECT_EQ(GuaranteeMb(cluster, "cy"), 18 * 1024);
}

TEST(CapacityPlacementTest, JsonRulesAndTemplates) {
  TestCluster cluster(
      TwoQueues({{"root.a.capacity", "1w"},
                 {"root.b.capacity", "1w"},
                 {"root.b.auto-queue-creation-v2.enabled", "true"},
                 {"root.b.*.auto-queue-creation-v2.leaf-template.maximum-capacity", "25"},
                 {"mapping-rule-format", "json"},
                 {"mapping-rule-json", R"({"rules": [
           {"type": "user", "matches": "eve", "policy": "reject"},
           {"type": "user", "matches": "*", "policy": "setDefaultQueue", "value": "root.a"},
           {"type": "group", "matches": "lab", "policy": "primaryGroupUser", "parentQueue": "b"},
           {"type": "application", "matches": "nightly", "policy": "user", "create": false,
            "fallbackResult": "placeDefault"}]})"}}));
  cluster.AddNode("n", 16);
  EXPECT_THAT(cluster.Place("", {"eve"}), HasSubstr("Rule 1 of"));
  EXPECT_EQ(cluster.Place("", {"ann", {"staff", "lab"}}), "root.b.staff.ann");
  EXPECT_EQ(cluster->reports().OfQueue("ann")->maximum.memory_mb(), 4096);
  EXPECT_EQ(cluster.Place("", {"bob"}), "root.a");
  EXPECT_EQ(cluster.Place("root.b.own"), "root.b.own");
  EXPECT_THAT(cluster.Place("root.b.x.y.z"), HasSubstr("does not exist"));
  EXPECT_EQ(GuaranteeMb(cluster, "own"), 4096);
}

TEST(CapacityPlacementTest, BadJsonIsNamed) {
  const auto fault = [](const char* json) {
    return Fault(TwoQueues({{"mapping-rule-format", "json"}, {"mapping-rule-json", json}}));
  };
  EXPECT_THAT(fault(R"({"rules": [})"), HasSubstr("line 1, column 12"));
  EXPECT_THAT(fault(R"({"rules": [{"type": "user", "matches": "*", "policy": "home"}]})"),
              HasSubstr("rule 1: \"policy\" must be one of"));
}

TEST(FifoTest, ServesTheOldestFirstWhateverQueueItNames) {
  TestCluster cluster(Capacity(
      {}, {{"yarn.resourcemanager.scheduler.class",
            "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler"}}));
  const ApplicationId first = cluster.StartAsking("any", Want(6));
  const ApplicationId second = cluster.StartAsking("other", Want(6));
  cluster.AddNode("n", 8);
  EXPECT_EQ(cluster.Count(first), 6);
  EXPECT_EQ(cluster.Count(second), 2);
}

}  // namespace
}  // namespace heddle::cluster

#include "cluster/test_cluster.h"

namespace heddle::cluster {
namespace {

using testing::HasSubstr;

TEST(AccessListTest, TheFirstSpacePartsUsersFromGroups) {
  const auto allows = [](const char* text) {
    return scheduler::AccessList(text).Allows({"ann", {"staff"}});
  };
  for (const char* text :
       {"*", " *", "ann", "bob,ann ", " staff", "bob lab, staff", "\n  bob staff\n"}) {
    EXPECT_TRUE(allows(text)) << text;
  }
  for (const char* text : {"", " ", "staff", " ann", "anne staf"})
    EXPECT_FALSE(allows(text)) << text;
}

class AccessTest : public testing::Test {
 protected:
  TestCluster cluster{Capacity({{"root.acl_submit_applications", " "},
                                {"root.acl_administer_queue", "boss"},
                                {"root.default.acl_submit_applications", " staff"},
                                {"root.default.acl_application_max_priority",
                                 "[user=ann max_priority=5 default_priority=2][group=staff "
                                 "max_priority=1 default_priority=1]"
                                 "[user=boss max_priority=9]"}},
                               {{"yarn.acl.enable", "true"},
                                {"yarn.admin.acl", "admin"},
                                {"yarn.cluster.max-application-priority", "9"}})};
  const User ann{"ann", {"staff"}};
  const User bob{"bob", {"staff"}};
};

TEST_F(AccessTest, SubmittingTakesAPlaceOnThePath) {
  EXPECT_EQ(cluster.Place("", ann), "root.default");
  EXPECT_EQ(cluster.Place("", {"boss"}), "root.default");
  EXPECT_THAT(cluster.Place("", {"eve"}), HasSubstr("does not have permission"));
}

TEST_F(AccessTest, PrioritiesAreRationed) {
  EXPECT_OK(cluster.TrySubmit({.user = ann, .priority = 5, .unmanaged = true}));
  EXPECT_THAT(cluster.TrySubmit({.user = bob, .priority = 2, .unmanaged = true}),
              Fails(Code::kForbidden, "priority 2"));
  EXPECT_EQ(cluster.Report(cluster.Submit({.user = bob, .unmanaged = true})).priority, 1);
}

TEST_F(AccessTest, OthersSeeLittleAndChangeNothing) {
  const User viewer{"viewer"};
  Submission submission{.user = ann, .master_asks = {Want(1)}};
  submission.access.view = viewer.name;
  const ApplicationId app = cluster.Submit(submission);
  EXPECT_EQ(cluster->reports(bob).OfApplication(app)->diagnostics, "N/A");
  EXPECT_THAT(cluster->reports(viewer).OfApplication(app)->diagnostics, HasSubstr("Waiting"));
  EXPECT_THAT(cluster->reports(bob).OfAttempts(app), Fails(Code::kForbidden, "view"));
  EXPECT_THAT(cluster->reports(bob).CheckLogs(app), Fails(Code::kForbidden, "view"));

  Applications& commands = cluster->applications();
  EXPECT_THAT(commands.Kill(app, viewer, ""), Fails(Code::kForbidden, "modify"));
  EXPECT_THAT(commands.FailAttempt({app, 1}, bob), Fails(Code::kForbidden, ""));
  EXPECT_THAT(commands.Move(app, bob, "default"), Fails(Code::kForbidden, ""));
  EXPECT_THAT(commands.SetPriority(app, bob, 0), Fails(Code::kForbidden, ""));
  EXPECT_THAT(commands.SetExpiry(app, bob, kNever), Fails(Code::kForbidden, ""));
  EXPECT_THAT(commands.FindToSignal({{app, 1}, 1}, bob), Fails(Code::kForbidden, ""));
  EXPECT_THAT(cluster.Refresh(Capacity()), Fails(Code::kForbidden, "yarn.admin.acl"));
  EXPECT_OK(commands.Kill(app, {"boss"}, ""));
  EXPECT_OK(commands.Kill(app, {"admin"}, ""));
}

TEST(FairAccessTest, SubmitListsApplyEvenWithAclsOffAndARefusalLeavesNoQueue) {
  TestCluster cluster(
      Fair("<queue name='root'><aclSubmitApps>ann</aclSubmitApps><aclAdministerApps/></queue>"));
  EXPECT_THAT(cluster.Place("own.one", {"eve"}), HasSubstr("does not have permission"));
  EXPECT_FALSE(cluster->reports().OfQueue("own"));
  EXPECT_EQ(cluster.Place("own.one", {"ann"}), "root.own.one");
}

}  // namespace
}  // namespace heddle::cluster

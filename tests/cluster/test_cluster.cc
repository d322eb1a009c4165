#include "cluster/test_cluster.h"

#include "cluster/invariants.h"

namespace heddle::cluster {
namespace {

Settings ReadSettings(const SettingsMap& overrides, const std::string& queues) {
  const TempFolder folder;
  folder.Write("fair-scheduler.xml", "<allocations>" + queues + "</allocations>");
  const Config config = ConfigOf(folder, overrides);
  SettingsReader reader(config);
  Settings settings = Settings::Read(reader);
  EXPECT_OK(reader.status());
  return settings;
}

}  // namespace

TestCluster::TestCluster(const SettingsMap& settings, const std::string& queues)
    : core_(ReadSettings(settings, queues), Time(std::chrono::days(20'000))) {}

Submission TestCluster::Managed(int64_t gigabytes) {
  return {.user = "alice", .master_asks = {Want(1, gigabytes)}};
}

void TestCluster::AddNode(const std::string& host, int64_t gigabytes, const std::string& rack) {
  EXPECT_OK(core_.nodes().Join({.id = IdOf(host), .rack = rack, .capacity{gigabytes * 1024, 64}}));
  Settle();
}

ApplicationId TestCluster::Submit(Submission submission) {
  submission.id = core_.applications().NewId();
  EXPECT_OK(core_.applications().Submit(submission));
  Settle();
  return submission.id;
}

ApplicationId TestCluster::StartUnmanaged(const std::string& queue) {
  const ApplicationId id = Submit({.user = "alice", .queue = queue, .unmanaged = true});
  Register(id);
  return id;
}

Registration TestCluster::Register(const ApplicationId& id) {
  const Result<Registration> registration = core_.masters().Register(AttemptOf(id), {"host", 1});
  EXPECT_OK(registration);
  Settle();
  return *registration;
}

Result<Allocation> TestCluster::Allocate(const ApplicationId& id, AllocateRequest request) {
  request.response_id = core_.state().applications.at(id).mailbox.response_id;
  const auto allocation = core_.masters().Allocate(AttemptOf(id), std::move(request));
  Settle();
  return allocation.ok() ? Result(**allocation) : allocation.status();
}

std::vector<GrantedContainer> TestCluster::Get(const ApplicationId& id, std::vector<Ask> asks) {
  const Result<Allocation> allocation = Allocate(id, {.asks = std::move(asks)});
  EXPECT_OK(allocation);
  return allocation->granted;
}

Status TestCluster::Finish(const ApplicationId& id, FinalStatus verdict) {
  Status status = core_.masters().Finish(AttemptOf(id), verdict, "", "");
  Settle();
  return status;
}

void TestCluster::Started(const ContainerId& id) {
  core_.nodes().Report(core_.reports().OfContainer(id)->node, {id});
  Settle();
}

void TestCluster::Exited(const ContainerId& id, int status) {
  core_.nodes().Report(core_.reports().OfContainer(id)->node, {id, ContainerExit{status, "boom"}});
  Settle();
}

void TestCluster::Pass(Duration time) {
  for (const Time end = core_.state().now + time; core_.state().now < end;) {
    core_.Advance(std::min(core_.next_deadline(), end));
    Settle();
  }
}

void TestCluster::Settle() {
  std::ranges::move(core_.Settle(), std::back_inserter(effects_));
  EXPECT_EQ(BrokenInvariants(core_.state()), std::vector<std::string>());
}

}  // namespace heddle::cluster

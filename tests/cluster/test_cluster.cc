#include "cluster/test_cluster.h"

#include "cluster/invariants.h"

namespace heddle::cluster {

void Apply(const Changes& changes, Changes& stored) {
  const auto apply = [](const auto& from, auto& to) {
    for (const auto& [id, record] : from) {
      record ? void(to[id] = record) : void(to.erase(id));
    }
  };
  apply(changes.applications, stored.applications);
  apply(changes.nodes, stored.nodes);
  apply(changes.orders, stored.orders);
  if (changes.labels) stored.labels = changes.labels;
  if (changes.held_queues) stored.held_queues = changes.held_queues;
}

TestCluster::TestCluster(const Site& site)
    : site_(site),
      core_(std::make_unique<Cluster>(site.Read().Get(), Time(std::chrono::days(20'000)))) {
  core_->recovery().Begin(0, {});
}

std::map<std::string, NodeInventory> TestCluster::Restart(const std::optional<Site>& site) {
  const State& old = core_->state();
  std::map<std::string, NodeInventory> inventories;
  for (const auto& [id, node] : old.nodes) {
    NodeInventory& inventory =
        inventories[id.host] = {id, "", node.rack, node.own_label, node.capacity};
    for (const ContainerId& each : node.Containers()) {
      const Container& container = *old.containers.Find(each);
      if (container.stage != Container::Stage::kStarted) continue;
      inventory.containers.push_back(
          {each, {}, ContainerNews::Grant{container.size(), container.ask.key}});
    }
  }
  const int64_t epoch = old.epoch + 1;
  if (site) site_ = *site;
  effects_.clear();
  grants_checked_ = 0;
  core_ = std::make_unique<Cluster>(site_.Read().Get(), old.now + Duration(1));
  core_->recovery().Begin(epoch, stored_);
  Settle();
  return inventories;
}

void TestCluster::Join(const NodeInventory& inventory) {
  EXPECT_OK(core_->nodes().Join(inventory));
  Settle();
}

Status TestCluster::Refresh(const Site& site) {
  const Site::Reading reading = site.Read();
  RETURN_IF_ERROR(reading.status);
  Status status = core_->Refresh(reading.settings, {"alice"});
  Settle();
  return status;
}

Submission TestCluster::Managed(int64_t gigabytes, const std::string& queue,
                                const std::string& user) {
  return {.user = {user}, .queue = queue, .master_asks = {Want(1, gigabytes)}};
}

void TestCluster::AddLabelledNode(const std::string& host, int64_t gigabytes,
                                  const std::string& label) {
  Join({.id = IdOf(host), .label = label, .capacity{gigabytes * 1024, 64}});
}

void TestCluster::AddNode(const std::string& host, int64_t gigabytes, const std::string& rack) {
  Join({.id = IdOf(host), .rack = rack, .capacity{gigabytes * 1024, 64}});
}

Result<ApplicationId> TestCluster::TrySubmit(Submission submission) {
  submission.id = core_->applications().NewId();
  const Status status = core_->applications().Submit(submission);
  Settle();
  return status.ok() ? Result(submission.id) : status;
}

ApplicationId TestCluster::Submit(Submission submission) {
  const Result<ApplicationId> id = TrySubmit(std::move(submission));
  EXPECT_OK(id);
  return *id;
}

std::string TestCluster::Place(const std::string& queue, const User& user) {
  const Result<ApplicationId> id =
      TrySubmit({.user = user, .name = "nightly", .queue = queue, .unmanaged = true});
  return id.ok() ? Report(*id).queue : "refused: " + id.status().message();
}

ApplicationId TestCluster::StartUnmanaged(const std::string& queue, const std::string& user) {
  const ApplicationId id = Submit({.user = {user}, .queue = queue, .unmanaged = true});
  Register(id);
  return id;
}

ApplicationId TestCluster::StartAsking(const std::string& queue, const Ask& ask,
                                       const std::string& user) {
  const ApplicationId id = StartUnmanaged(queue, user);
  Get(id, {ask});
  return id;
}

void TestCluster::Kill(const ApplicationId& id) {
  EXPECT_OK(core_->applications().Kill(id, {Report(id).user}, ""));
  Settle();
}

Registration TestCluster::Register(const ApplicationId& id) {
  const Result<Registration> registration = core_->masters().Register(AttemptOf(id), {"host", 1});
  EXPECT_OK(registration);
  Settle();
  return *registration;
}

Result<Allocation> TestCluster::Allocate(const ApplicationId& id, AllocateRequest request) {
  request.response_id = core_->state().applications.at(id).mailbox.response_id;
  const auto allocation = core_->masters().Allocate(AttemptOf(id), std::move(request));
  Settle();
  return allocation.ok() ? Result(**allocation) : allocation.status();
}

std::vector<GrantedContainer> TestCluster::Get(const ApplicationId& id, std::vector<Ask> asks) {
  const Result<Allocation> allocation = Allocate(id, {.asks = std::move(asks)});
  EXPECT_OK(allocation);
  return allocation->granted;
}

Status TestCluster::Finish(const ApplicationId& id, FinalStatus verdict) {
  Status status = core_->masters().Finish(AttemptOf(id), verdict, "", "");
  Settle();
  return status;
}

void TestCluster::Started(const ContainerId& id) {
  core_->nodes().Report(*core_->reports().OfContainer(id)->node, {id});
  Settle();
}

void TestCluster::Exited(const ContainerId& id, int status) {
  core_->nodes().Report(*core_->reports().OfContainer(id)->node,
                        {id, ContainerExit{status, "boom"}});
  Settle();
}

void TestCluster::Pass(Duration time) {
  for (const Time end = core_->state().now + time; core_->state().now < end;) {
    core_->Advance(std::min(core_->next_deadline(), end));
    Settle();
  }
}

void TestCluster::Settle() {
  std::ranges::move(core_->Settle(), std::back_inserter(effects_));
  Apply(core_->recovery().TakeChanges(), stored_);
  EXPECT_EQ(BrokenInvariants(core_->state(), grants_checked_), std::vector<std::string>());
  if (core_->next_deadline() > core_->state().now) return;
  core_->Advance(core_->state().now);
  Settle();
}

}  // namespace heddle::cluster

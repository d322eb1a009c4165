#include "resourcemanager/nodes/node_links.h"

#include <bit>

#include <glog/logging.h>

#include "common/keys.h"
#include "common/text.h"
#include "rpc/convert.h"
#include "rpc/grpc/methods.h"
#include "rpc/net/socket.h"
#include "rpc/security/credentials.h"

namespace heddle::resourcemanager {
namespace {

using cluster::Cluster;
namespace effect = cluster::effect;

// A node that is cut off breaks no connection. After this many rounds with no word it is given no
// more work, long before it is lost.
constexpr int kMaxSilentRounds = 3;
constexpr Duration kShortestRound{1000};
// A larger cluster's nodes are told to send heartbeats less often.
constexpr int kMaxNodesPerRound = 4000;

cluster::ContainerNews ReadNews(const hadoop::ContainerStatus& status) {
  cluster::ContainerNews news{rpc::FromWire(status.container_id())};
  if (status.state() == hadoop::C_COMPLETE)
    news.exit = {status.exit_status(), status.diagnostics()};
  return news;
}

std::vector<cluster::ContainerNews> ReadContainers(const node::Hello& hello,
                                                   const ResourceTypes& types) {
  std::map<ContainerId, std::optional<cluster::ContainerNews::Grant>> grants;
  for (const hadoop::ContainerTokenIdentifier& grant : hello.grants()) {
    const Result<Resources> size = rpc::FromWire(grant.resource(), types);
    if (!size.ok()) continue;
    grants[rpc::FromWire(grant.container_id())] = {
        *size,
        {grant.priority().priority(), grant.allocation_request_id()},
        Time(Duration(grant.creation_time())),
        grant.version()};
  }
  std::vector<cluster::ContainerNews> containers;
  for (const hadoop::ContainerStatus& status : hello.containers()) {
    cluster::ContainerNews& news = containers.emplace_back(ReadNews(status));
    news.grant = grants[news.id];
  }
  return containers;
}

void AddKeys(const rpc::SigningKeys& keys, google::protobuf::RepeatedPtrField<node::Key>& out) {
  for (const auto& [id, secret] : keys) {
    node::Key& key = *out.Add();
    key.set_id(id);
    key.set_secret(secret);
  }
}

void Deliver(const node::LogsReply& answer, rpc::Reply reply) {
  if (answer.has_list()) return reply(answer.list());
  if (answer.has_read()) return reply(answer.read());
  reply(Status(Code::kFailed, answer.error()));
}

}  // namespace

NodeLinks::NodeLinks(Core& core, const TokenAuthority& tokens, Racks& racks, Options options,
                     rpc::GrpcServer& server)
    : core_(core), tokens_(tokens), racks_(racks), options_(std::move(options)) {
  // A node must get several chances to be heard before it expires.
  options_.heartbeat_interval =
      std::min(options_.heartbeat_interval, core.settings().node_expiry / 3 + Duration(1));
  server.ServeStream(rpc::methods::kJoin, std::bind_front(&NodeLinks::Accept, this));
  CloseSilentNodes();
}

// It counts rounds and not time, so that a pause of this process is not held against the nodes.
void NodeLinks::CloseSilentNodes() {
  for (const auto& [id, link] : links_) {
    if (!link->welcomed || link->is_silent) continue;
    link->rounds_left -= rounds_per_look_;
    if (link->rounds_left >= 0) continue;
    link->is_silent = true;
    LOG(WARNING) << "Node " << id.ToString() << " is silent, and gets no work until it is heard";
    SetReachable(id, false);
  }
  rounds_per_look_ = Stretch();
  round_.After(rounds_per_look_ * std::max(options_.heartbeat_interval, kShortestRound),
               [this] { CloseSilentNodes(); });
}

// A power of two, so that it seldom changes.
int NodeLinks::Stretch() const {
  const auto most = core_.settings().node_expiry / 3 / options_.heartbeat_interval;
  const auto wanted = static_cast<int64_t>(std::bit_ceil(links_.size() / kMaxNodesPerRound + 1));
  return static_cast<int>(std::clamp<int64_t>(most, 1, wanted));
}

void NodeLinks::Hear(Link& link) {
  if (std::exchange(link.is_silent, false)) SetReachable(*link.node, true);
  const int before = std::exchange(link.stretch, Stretch());
  link.rounds_left = kMaxSilentRounds * std::max({before, link.stretch, rounds_per_look_});
  if (before == link.stretch || !link.welcomed) return;
  node::ManagerMessage message;
  message.set_heartbeat_interval_ms(link.stretch * options_.heartbeat_interval.count());
  link.stream->Write(message);
}

void NodeLinks::SetReachable(const NodeId& id, bool is_reachable) {
  core_.Tell([=](Cluster& cluster) { cluster.nodes().SetReachable(id, is_reachable); });
}

void NodeLinks::Accept(const rpc::Origin& origin, const rpc::Caller& caller,
                       const rpc::GrpcServer::Stream& stream) {
  // A node is given the keys, and other users' work.
  if (!core_.gate().IsDaemon(origin)) {
    const Status refusal =
        Error(Code::kDenied,
              "A node needs the cluster's credential, unless it runs on this machine as root or as "
              "the ResourceManager's user. See {}",
              keys::kCredentialFile.name);
    rpc::AuditEntry{"grpc", "Join", caller}.Write(refusal);
    return stream->Finish(refusal);
  }
  const bool is_local = origin.owner || rpc::IsOwnHost(origin.address);
  const auto link = std::make_shared<Link>(Link{stream, is_local ? "" : origin.address});
  stream->Listen(
      [this, link](std::string_view bytes) {
        if (const Status status = Receive(link, bytes); !status.ok()) link->stream->Finish(status);
      },
      [this, link](const Status&) { OnEnd(link); });
}

Status NodeLinks::Receive(const LinkPtr& link, std::string_view bytes) {
  if (link->backlog) {
    link->backlog->emplace_back(bytes);
    return {};
  }
  ASSIGN_OR_RETURN(const auto message, rpc::ParseMessage<node::NodeMessage>(bytes));
  const std::optional<NodeId> known = link->node;
  if (message.has_hello() == known.has_value()) {
    return {Code::kInvalid, "A node must say Hello first, and only once"};
  }
  if (!known) return Greet(link, message.hello());

  Hear(*link);
  Handle(link, *known, message);
  return {};
}

void NodeLinks::Handle(const LinkPtr& link, const NodeId& id, const node::NodeMessage& message) {
  if (message.has_container()) {
    core_.Tell([id, news = ReadNews(message.container())](Cluster& cluster) {
      cluster.nodes().Report(id, news);
    });
  } else if (message.has_logs()) {
    if (auto query = link->queries.extract(message.logs().id())) {
      Deliver(message.logs(), std::move(query.mapped()));
    }
  } else if (message.has_sickness()) {
    LOG(WARNING) << "Node " << id.ToString()
                 << (message.sickness().empty() ? " is healthy again" : " is unhealthy: ")
                 << message.sickness();
    core_.Tell([id, text = message.sickness()](Cluster& cluster) {
      cluster.nodes().ReportHealth(id, text);
    });
  } else if (message.has_shuffle()) {
    core_.Tell([id, application = rpc::FromWire(message.shuffle())](Cluster& cluster) {
      cluster.nodes().NoteShuffle(id, application);
    });
  } else if (message.has_check()) {
    CheckReader(id, message.check());
  } else if (message.has_goodbye()) {
    LOG(INFO) << "Node " << id.ToString() << " has shut down";
    core_.Run(
        [id](Cluster& cluster) {
          cluster.nodes().Leave(id);
          return Status();
        },
        [link](const Status& status) { link->stream->Finish(status); });
    links_.erase(id);
  } else {
    core_.Tell([id](Cluster& cluster) { cluster.nodes().Heartbeat(id); });
    if (options_.term) Send(id, {});
  }
}

void NodeLinks::CheckReader(const NodeId& id, const node::ReaderCheck& check) {
  auto answer = [this, id, number = check.id()](const Status& status) {
    node::ManagerMessage message;
    message.mutable_verdict()->set_id(number);
    if (!status.ok()) message.mutable_verdict()->set_refusal(status.message());
    Send(id, message);
  };
  // To the node this machine is another, and it is one of the cluster's own.
  const rpc::Origin origin{
      check.address(), {}, !check.address().empty() && rpc::IsOwnHost(check.address())};
  const Result<rpc::Caller> caller =
      check.has_standing() ? rpc::Caller{check.user(), static_cast<Standing>(check.standing())}
                           : core_.gate().Admit(Gate::Service::kClient, origin, {check.user()});
  if (!caller.ok() || !check.has_application()) return answer(caller.status());
  core_.Run([application = rpc::FromWire(check.application()), user = core_.Identify(*caller)](
                Cluster& cluster) { return cluster.reports(user).CheckLogs(application); },
            std::move(answer));
}

Status NodeLinks::Greet(const LinkPtr& link, const node::Hello& hello) {
  cluster::NodeInventory inventory{rpc::FromWire(hello.id()), hello.http_address()};
  ASSIGN_OR_RETURN(inventory.capacity, rpc::FromWire(hello.capacity(), core_.types()));
  inventory.containers = ReadContainers(hello, core_.types());
  inventory.incarnation = hello.incarnation();
  for (const auto& id : hello.applications()) inventory.applications.push_back(rpc::FromWire(id));
  inventory.label = hello.label();
  inventory.address = link->address;
  inventory.sickness = hello.sickness();
  for (const auto& id : hello.shuffles()) inventory.shuffles.push_back(rpc::FromWire(id));
  if (!link->address.empty() && inventory.id.IsLoopback()) {
    return Error(Code::kInvalid,
                 "The node calls itself {}, which other machines cannot reach. Set {}",
                 inventory.id, keys::kNodeHost.name);
  }
  core_.gate().NoteNode(inventory.id, link->address);

  link->node = inventory.id;
  if (const LinkPtr old = std::exchange(links_[inventory.id], link)) old->stream->Cancel();
  link->backlog.emplace();
  racks_.Find(
      link->node->host, [this, link, inventory = std::move(inventory)](std::string rack) mutable {
        const auto latest = links_.find(inventory.id);
        if (latest == links_.end() || latest->second != link) return;
        inventory.rack = std::move(rack);
        Join(link, std::move(inventory));
        const std::vector<std::string> backlog = *std::exchange(link->backlog, std::nullopt);
        for (const std::string& bytes : backlog) {
          if (const Status status = Receive(link, bytes); !status.ok())
            link->stream->Finish(status);
        }
      });
  return {};
}

void NodeLinks::Join(const LinkPtr& link, cluster::NodeInventory inventory) {
  const std::string summary =
      fmt::format("Node {} with {}", inventory.id, core_.types().Describe(inventory.capacity));
  core_.Run(
      [inventory = std::move(inventory)](Cluster& cluster) {
        return cluster.nodes().Join(inventory);
      },
      [this, link, summary](const Status& status) {
        LOG(INFO) << summary << (status.ok() ? " has joined" : " is refused");
        if (!status.ok()) return link->stream->Finish(status);
        node::ManagerMessage message;
        node::Welcome& welcome = *message.mutable_welcome();
        welcome.set_cluster_timestamp(EpochMs(core_.start_time()));
        Hear(*link);
        welcome.set_heartbeat_interval_ms(link->stretch * options_.heartbeat_interval.count());
        if (options_.term) *welcome.mutable_term() = *options_.term;
        welcome.set_has_store(core_.has_store());
        welcome.set_web_url(core_.links().web);
        *welcome.mutable_keys() = CurrentKeys();
        link->stream->Write(message);
        link->welcomed = true;
      });
}

void NodeLinks::OnEnd(const LinkPtr& link) {
  for (auto& [id, reply] : std::exchange(link->queries, {})) {
    reply(Status(Code::kUnavailable, "The node has disconnected"));
  }
  const auto latest = links_.find(link->node.value_or(NodeId()));
  if (latest == links_.end() || latest->second != link) return;
  LOG_IF(WARNING, link->welcomed) << "Node " << latest->first.ToString() << " has disconnected";
  SetReachable(latest->first, false);
  links_.erase(latest);
}

NodeLinks::Link* NodeLinks::FindWelcomed(const NodeId& node) {
  const auto link = links_.find(node);
  return link != links_.end() && link->second->welcomed ? link->second.get() : nullptr;
}

void NodeLinks::Send(const NodeId& node, const node::ManagerMessage& message) {
  if (Link* link = FindWelcomed(node)) link->stream->Write(message);
}

void NodeLinks::Carry(const effect::StartContainer& effect) {
  node::ManagerMessage message;
  node::StartContainer& start = *message.mutable_start();
  tokens_.Describe(effect.container, *start.mutable_grant());
  CHECK(start.mutable_launch()->ParseFromString(*effect.launch));
  if (effect.container.is_master) EquipMaster(effect, *start.mutable_launch());
  Send(*effect.container.node, message);
}

void NodeLinks::EquipMaster(const effect::StartContainer& effect, node::Launch& launch) const {
  const AttemptId& attempt = effect.container.id.attempt;
  const auto set_variable = [&](const char* name, const std::string& value) {
    hadoop::StringBytesMap& variable = *launch.add_literal_environment();
    variable.set_key(name);
    variable.set_value(value);
  };
  set_variable("APPLICATION_WEB_PROXY_BASE", fmt::format("/proxy/{}", attempt.application));
  set_variable("APP_SUBMIT_TIME_ENV", std::to_string(EpochMs(effect.submit_time)));
  if (launch.argv_size() > 0) {
    set_variable("HEDDLE_ADDRESS", options_.api_addresses[0]);
    set_variable("HEDDLE_ADDRESSES", heddle::Join(options_.api_addresses, ","));
    set_variable("HEDDLE_MASTER_TOKEN", tokens_.MasterTokenText(attempt));
  }

  // They were checked at submission. A launcher may have passed on its own AM's token.
  hadoop::Credentials credentials = *rpc::ParseCredentials(launch.context().tokens());
  hadoop::CredentialsKV own;
  own.set_alias("");
  *own.mutable_token() = tokens_.MasterToken(attempt);
  auto& tokens = *credentials.mutable_tokens();
  const auto is_replaced = [&](const auto& entry) {
    return entry.token().kind() == own.token().kind();
  };
  tokens.erase(std::remove_if(tokens.begin(), tokens.end(), is_replaced), tokens.end());
  tokens.Add(std::move(own));
  launch.mutable_context()->set_tokens(rpc::SerializeCredentials(credentials));
}

void NodeLinks::Carry(const effect::ResizeContainer& effect) {
  node::ManagerMessage message;
  tokens_.Describe(effect.container, *message.mutable_resize());
  Send(*effect.container.node, message);
}

void NodeLinks::Carry(const effect::StopContainer& effect) {
  node::ManagerMessage message;
  *message.mutable_stop()->mutable_id() = rpc::ToWire(effect.container);
  message.mutable_stop()->set_reason(effect.reason);
  message.mutable_stop()->set_at_once(effect.at_once);
  Send(effect.node, message);
}

void NodeLinks::Carry(const effect::ForgetContainer& effect) {
  node::ManagerMessage message;
  *message.mutable_forget() = rpc::ToWire(effect.container);
  Send(*effect.node, message);
}

void NodeLinks::Carry(const effect::FinishApplication& effect) {
  node::ManagerMessage message;
  *message.mutable_finish_application() = rpc::ToWire(effect.application);
  Send(effect.node, message);
}

void NodeLinks::Carry(const effect::NodeLost& effect) {
  LOG(WARNING) << "Node " << effect.node.ToString() << " is lost";
  // If it is only slow, this makes it join again.
  if (Link* link = FindWelcomed(effect.node)) link->stream->Cancel();
}

void NodeLinks::Carry(const effect::DismissNode& effect) {
  LOG(WARNING) << "Node " << effect.node.ToString() << " is decommissioned, as " << effect.reason;
  core_.gate().NoteNode(effect.node, "");
  node::ManagerMessage message;
  message.set_dismissal(effect.reason);
  Send(effect.node, message);
}

void NodeLinks::Signal(const NodeId& node, const hadoop::SignalContainerRequest& request) {
  node::ManagerMessage message;
  *message.mutable_signal() = request;
  Send(node, message);
}

node::Keys NodeLinks::CurrentKeys() const {
  node::Keys keys;
  AddKeys(tokens_.node_keys(), *keys.mutable_node_keys());
  AddKeys(tokens_.container_keys(), *keys.mutable_container_keys());
  return keys;
}

void NodeLinks::SendKeysToAll() {
  node::ManagerMessage message;
  *message.mutable_keys() = CurrentKeys();
  for (const auto& [node, link] : links_) Send(node, message);
}

void NodeLinks::QueryLogs(const std::string& node, node::LogsQuery query, rpc::Reply reply) {
  const Result<NodeId> id = NodeId::Parse(node);
  if (!id.ok()) return reply(id.status());
  Link* link = FindWelcomed(*id);
  if (link == nullptr) return reply(Error(Code::kUnavailable, "Node {} is not connected", *id));
  query.set_id(++last_query_id_);
  link->queries.emplace(query.id(), std::move(reply));
  node::ManagerMessage message;
  *message.mutable_logs() = std::move(query);
  link->stream->Write(message);
}

}  // namespace heddle::resourcemanager

#include "cli/node.h"

#include <map>

#include <google/protobuf/util/time_util.h>

#include "cli/output.h"
#include "common/keys.h"
#include "common/plural.h"
#include "rpc/convert.h"
#include "rpc/grpc/methods.h"

namespace heddle::cli {
namespace {

namespace methods = rpc::methods;

constexpr Duration kLookInterval{500};

std::string Progress(const v1::Node& node) {
  return fmt::format("waits for {} and the shuffle output of {}{}",
                     Plural(node.containers(), "container"), Plural(node.shuffles(), "application"),
                     node.has_deadline() ? ", until " + LocalTime(node.deadline()) : "");
}

void Show(const v1::NodeList& list, const AppOptions& options) {
  if (options.json) return PrintJson(list);
  Rows rows = {{"NODE", "STATE", "CONTAINERS", "MEMORY", "VCORES", "NOTE"}};
  for (const v1::Node& node : list.nodes()) {
    rows.push_back(
        {node.id(), v1::Node::State_Name(node.state()), std::to_string(node.containers()),
         fmt::format("{}/{} MB", node.used().memory_mb(), node.capacity().memory_mb()),
         fmt::format("{}/{}", node.used().vcores(), node.capacity().vcores()),
         node.reason() + (node.state() == v1::Node::DRAINING ? "; it " + Progress(node) : "")});
  }
  PrintTable(rows);
}

Result<v1::NodeList> Order(const Client& client, methods::NodesMethod method,
                           const AppOptions& options) {
  v1::NodesRequest request;
  for (const std::string& node : options.nodes) request.add_nodes(rpc::ValidUtf8(node));
  request.set_reason(rpc::ValidUtf8(options.reason));
  if (!options.deadline.empty()) {
    const Result<Duration> timeout =
        keys::kDrainTimeout.Parse(options.deadline == "none" ? "-1" : options.deadline);
    RETURN_IF_ERROR(timeout.status().In("--deadline"));
    *request.mutable_timeout() =
        google::protobuf::util::TimeUtil::MillisecondsToDuration(timeout->count());
  }
  return client.Await(method, request);
}

Status OrderAndShow(const Client& client, methods::NodesMethod method, const AppOptions& options) {
  ASSIGN_OR_RETURN(const v1::NodeList list, Order(client, method, options));
  Show(list, options);
  return {};
}

// Brings `watched` up to date, and says what is new. Returns whether any still drains.
Result<bool> Update(v1::NodeList& watched, const v1::NodeList& all,
                    std::map<std::string, std::string>& said) {
  bool drains = false;
  for (v1::Node& node : *watched.mutable_nodes()) {
    // After a failover it takes a moment to come back.
    const auto now = std::ranges::find(all.nodes(), node.id(), &v1::Node::id);
    if (now != all.nodes().end()) node = *now;
    if (node.state() == v1::Node::DRAINING) {
      drains = true;
      if (std::exchange(said[node.id()], Progress(node)) != Progress(node))
        Remark(node.id() + " " + Progress(node));
    } else if (node.state() != v1::Node::DECOMMISSIONED && node.state() != v1::Node::SHUTDOWN &&
               node.state() != v1::Node::LOST) {
      return Error(Code::kAborted, "The drain of {} has been called off", node.id());
    }
  }
  return drains;
}

}  // namespace

Status ListNodes(const Client& client, const AppOptions& options) {
  ASSIGN_OR_RETURN(const v1::NodeList list,
                   client.Await(methods::kListNodes, v1::ListNodesRequest()));
  Show(list, options);
  return {};
}

Status CordonNodes(const Client& client, const AppOptions& options) {
  return OrderAndShow(client, methods::kCordon, options);
}

Status UncordonNodes(const Client& client, const AppOptions& options) {
  return OrderAndShow(client, methods::kUncordon, options);
}

Status DrainNodes(const Client& client, const AppOptions& options) {
  if (options.detach) return OrderAndShow(client, methods::kDrain, options);
  ASSIGN_OR_RETURN(v1::NodeList watched, Order(client, methods::kDrain, options));
  Client current = client;
  std::map<std::string, std::string> said;
  for (;; Client::Pause(kLookInterval)) {
    const Result<v1::NodeList> all = current.Await(methods::kListNodes, v1::ListNodesRequest());
    if (all.status().code() == Code::kUnavailable) {
      Result<Client> next = Client::Connect(client.config());
      RETURN_IF_ERROR(next.status().In("The drain goes on, but cannot be watched"));
      current = std::move(*next);
      continue;
    }
    RETURN_IF_ERROR(all.status());
    ASSIGN_OR_RETURN(const bool drains, Update(watched, *all, said));
    if (!drains) break;
  }
  Show(watched, options);
  return {};
}

Status MakeCredential(const Config& config) {
  SettingsReader reader(config);
  const fs::path path = config.folder() / reader.Get(keys::kCredentialFile);
  RETURN_IF_ERROR(reader.status());
  if (access(path.c_str(), F_OK) == 0) {
    return Error(Code::kFailed, "{} exists. To replace the cluster's credential, remove it first",
                 path.string());
  }
  RETURN_IF_ERROR(rpc::MakeCredential(path));
  Print(
      fmt::format("Made {}\nCopy it to each machine that runs a daemon, for that daemon's account "
                  "alone to read.\n"
                  "Whoever has it commands the cluster. Clients do not need it.\n",
                  path.string()));
  return {};
}

}  // namespace heddle::cli

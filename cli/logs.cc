#include "cli/logs.h"

#include <fcntl.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/output.h"
#include "common/text.h"
#include "nodemanager/localizer/download.h"
#include "nodemanager/logs/aggregated.h"
#include "rpc/grpc/methods.h"

namespace heddle::cli {
namespace {

namespace methods = rpc::methods;

constexpr Duration kLookInterval{300};  // For new containers.
constexpr std::chrono::minutes kManagerWait{15};

// Prints log files as `tail` does, or gathers them for JSON. It takes no byte twice.
class LogPrinter {
 public:
  explicit LogPrinter(bool json) : json_(json) {}

  void Add(const std::string& container, const std::string& name, uint64_t offset,
           std::string_view bytes) {
    uint64_t& known = offsets_[container][name];
    if (offset > known || offset + bytes.size() <= known) return;
    bytes.remove_prefix(known - offset);
    known += bytes.size();
    if (json_) {
      files_[{container, name}] += bytes;
      return;
    }
    const std::string title = Harmless(fmt::format("==> {}/{} <==", container, name));
    if (title != title_) Print(fmt::format("{}{}\n", title_.empty() ? "" : "\n", title));
    title_ = title;
    Print(IsTerminal() ? Harmless(std::string(bytes), /*multiline=*/true) : bytes);
  }

  void Add(const v1::ReadLogsRequest& request, const v1::ReadLogsResponse& response) {
    for (const auto& chunk : response.chunks()) {
      const auto offset = request.offsets().find(chunk.file());
      Add(request.container_id(), chunk.file(),
          offset == request.offsets().end() ? 0 : offset->second, chunk.data());
    }
  }

  v1::ReadLogsRequest AskForRest(const std::string& node, const std::string& container) {
    v1::ReadLogsRequest request;
    request.set_node(node);
    request.set_container_id(container);
    request.mutable_offsets()->insert(offsets_[container].begin(), offsets_[container].end());
    return request;
  }

  void Finish() const {
    if (!json_) return;
    nlohmann::ordered_json list = nlohmann::ordered_json::array();
    for (const auto& [name, text] : files_) {
      list.push_back({{"container_id", name.first}, {"file", name.second}, {"text", text}});
    }
    PrintJson(nlohmann::ordered_json{{"logs", list}});
  }

  bool empty() const { return title_.empty() && files_.empty(); }

 private:
  bool json_;
  std::string title_;
  std::map<std::string, std::map<std::string, uint64_t>> offsets_;
  std::map<std::pair<std::string, std::string>, std::string> files_;
};

// The aggregated logs of one application.
class Archive {
 public:
  Archive(const Config& config, const v1::Application& application) {
    SettingsReader reader(config);
    nodemanager::Variables variables;
    if (const auto home = Environment("HADOOP_HOME")) variables["HADOOP_HOME"] = *home;
    sources_ = nodemanager::SourceSettings::Read(reader, variables);
    aggregation_ = nodemanager::Aggregation::Read(reader, sources_);
    const Result<ApplicationId> id = ApplicationId::Parse(application.id());
    if (!aggregation_ || !id.ok()) return;
    folder_ = aggregation_->root.source / aggregation_->FolderOf(application.user(), *id);
    nodemanager::PrepareDownloads();
  }

  bool exists() const { return !folder_.empty(); }

  // With no `node`, it reads the files of all. Fails if there is none.
  Status Read(const std::string& node, LogPrinter& printer) const {
    ASSIGN_OR_RETURN(const auto source, OpenSource(aggregation_->root, {Client::User()}, sources_,
                                                   {.max_bytes = INT64_MAX}));
    const Result<NodeId> id = NodeId::Parse(node);
    const std::string start = id.ok() ? nodemanager::Aggregation::NameOf(*id) + "_" : "";
    const auto entries = source->List(folder_);
    RETURN_IF_ERROR(entries.status().In(folder_.native()));
    Status status = Error(Code::kFailed, "{} does not have them", folder_.string());
    for (const nodemanager::SourceEntry& entry : *entries) {
      if (!(entry.name + "_").starts_with(start) || entry.name.ends_with(".tmp")) continue;
      RETURN_IF_ERROR(ReadOne(*source, entry, printer).In((folder_ / entry.name).native()));
      status = {};
    }
    return status;
  }

 private:
  Status ReadOne(nodemanager::Source& source, const nodemanager::SourceEntry& entry,
                 LogPrinter& printer) const {
    const auto print = [&](const auto&... piece) { printer.Add(piece...); };
    if (source.is_local()) {
      ASSIGN_OR_RETURN(const OpenedFile file, OpenRegularFile(folder_ / entry.name));
      return nodemanager::ReadAggregated(file.fd, print);
    }
    std::error_code error;
    // It has no name, so it goes however this process ends.
    ASSIGN_OR_RETURN(const UniqueFd copy, Open(fs::temp_directory_path(error), O_RDWR | O_TMPFILE));
    RETURN_IF_ERROR(
        source.Read(folder_ / entry.name, entry, fmt::format("/proc/self/fd/{}", copy.get())));
    return nodemanager::ReadAggregated(copy, print);
  }

  nodemanager::SourceSettings sources_;
  std::optional<nodemanager::Aggregation> aggregation_;
  fs::path folder_;
};

class LogSession {
 public:
  LogSession(Client client, const AppOptions& options)
      : client_(std::move(client)), options_(options), printer_(options.json) {}

  Status Run() {
    Result<v1::Application> application =
        options_.follow ? FollowToEnd() : GetApplication(client_, options_.id);
    if (application.status().code() == Code::kApplicationNotFound)
      return ReadForgotten(application.status());
    RETURN_IF_ERROR(application.status());
    if (IsHidden(*application)) return List("").status();  // Which says why.
    const Archive archive(client_.config(), *application);
    std::map<std::string, Status> outcomes = ReadNodes(*application);
    std::vector<std::string> faults;
    for (auto& [node, status] : outcomes) {
      // A node removes its logs only after it has uploaded them, so none can slip between.
      const auto left = archive.exists() && status.ok() ? List(node) : status;
      if (archive.exists() && (!left.ok() || left->container_ids().empty())) {
        const Status read = archive.Read(node, printer_);
        status = read.ok() || status.ok() ? read : read.In(status.message());
      }
      if (!status.ok()) faults.push_back(status.In("Those of node " + node).message());
    }
    printer_.Finish();
    if (!faults.empty()) return {Code::kFailed, "Some logs are missing.\n" + Join(faults, "\n")};
    if (printer_.empty()) Remark(options_.id + " has no output on any node");
    return {};
  }

 private:
  static bool IsHidden(const v1::Application& application) { return application.attempt() < 0; }

  Result<v1::ListLogsResponse> List(const std::string& node) const {
    v1::ListLogsRequest request;
    request.set_node(node);
    request.set_application_id(options_.id);
    return client_.Await(methods::kListLogs, request);
  }

  // In the order of the containers. Returns how each node did.
  std::map<std::string, Status> ReadNodes(const v1::Application& application) {
    std::map<std::string, Status> outcomes;
    std::map<std::string, std::string> node_of_container;
    for (const std::string& node : application.nodes()) {
      const Result<v1::ListLogsResponse> list = List(node);
      outcomes[node] = list.status();
      if (!list.ok()) continue;
      for (const std::string& id : list->container_ids()) node_of_container[id] = node;
    }
    for (const auto& [container, node] : node_of_container) {
      for (bool has_more = outcomes[node].ok(); has_more;) {
        const v1::ReadLogsRequest request = printer_.AskForRest(node, container);
        const Result<v1::ReadLogsResponse> response = client_.Await(methods::kReadLogs, request);
        if (response.ok()) printer_.Add(request, *response);
        outcomes[node] = response.status().In(container);
        has_more = response.ok() && !response->end();
      }
    }
    return outcomes;
  }

  // Only its owner can be guessed.
  Status ReadForgotten(const Status& not_found) {
    v1::Application application;
    application.set_id(options_.id);
    application.set_user(Client::User());
    const Archive archive(client_.config(), application);
    if (!archive.exists()) return not_found;
    RETURN_IF_ERROR(archive.Read("", printer_).In(not_found.message()));
    printer_.Finish();
    return {};
  }

  Result<v1::Application> FollowToEnd() {
    for (Time last_heard = rpc::Now();; Client::Pause(kLookInterval)) {
      Result<v1::Application> application = GetApplication(client_, options_.id);
      if (application.status().code() == Code::kUnavailable &&
          rpc::Now() < last_heard + kManagerWait) {
        std::ignore = client_.Reconnect();
        continue;
      }
      last_heard = rpc::Now();
      if (!application.ok() || IsHidden(*application) ||
          (application->state() > v1::RUNNING && application->containers() == 0)) {
        return application;
      }
      for (const std::string& node : application->nodes()) FollowNewContainers(node);
    }
  }

  void FollowNewContainers(const std::string& node) {
    const Result<v1::ListLogsResponse> list = List(node);
    if (!list.ok()) return;
    for (const std::string& id : list->container_ids()) {
      if (followed_.insert(id).second) Follow(node, id);
    }
  }

  void Follow(const std::string& node, const std::string& container) {
    v1::ReadLogsRequest request = printer_.AskForRest(node, container);
    request.set_follow(true);
    client_.Call(methods::kReadLogs, request,
                 [this, request](const Result<v1::ReadLogsResponse>& response) {
                   if (!response.ok()) return void(followed_.erase(request.container_id()));
                   printer_.Add(request, *response);
                   if (!response->end()) Follow(request.node(), request.container_id());
                 });
  }

  Client client_;
  const AppOptions& options_;
  LogPrinter printer_;
  std::set<std::string> followed_;
};

}  // namespace

Status ShowLogs(const Client& client, const AppOptions& options) {
  return LogSession(client, options).Run();
}

}  // namespace heddle::cli

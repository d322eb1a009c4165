#include "nodemanager/logs/web.h"

#include <nlohmann/json.hpp>

#include <fmt/chrono.h>

#include "common/text.h"
#include "nodemanager/logs/log_folder.h"
#include "rpc/security/audit.h"

namespace heddle::nodemanager {
namespace {

constexpr std::chrono::seconds kVerdictTimeout{10};

std::string TimeOfChange(const OpenedFile& file) {
  struct stat info {};
  fstat(file.fd.get(), &info);
  return fmt::format("{:%a %b %d %T %z %Y}", fmt::localtime(info.st_mtime));
}

rpc::HttpResponse List(const LogFolder& folder, const NodeId& node) {
  nlohmann::ordered_json files = nlohmann::ordered_json::array();
  for (const std::string& name : folder.Names()) {
    const Result<OpenedFile> file = folder.Open(name);
    if (!file.ok() || rpc::ValidUtf8(name) != name) continue;
    files.push_back({{"fileName", name},
                     {"fileSize", std::to_string(file->size)},
                     {"lastModifiedTime", TimeOfChange(*file)}});
  }
  const nlohmann::ordered_json info = {{"containerLogInfo", files},
                                       {"logAggregationType", "LOCAL"},
                                       {"containerId", folder.id.ToString()},
                                       {"nodeId", node.ToString()}};
  return rpc::HttpResponse::Json(nlohmann::ordered_json{{"containerLogsInfo", info}}.dump());
}

}  // namespace

Result<int> LogWeb::Listen() {
  ASSIGN_OR_RETURN(listener_,
                   rpc::ServeHttp(node_.settings.web, std::bind_front(&LogWeb::Answer, this)));
  return listener_->port();
}

Result<LogWeb::Query> LogWeb::ReadQuery(const rpc::HttpRequest& request) {
  auto names = request.Match("/ws/v1/node/containers/*/logs");
  const bool is_list = names.has_value();
  for (const char* pattern : {"/ws/v1/node/containers/*/logs/*", "/ws/v1/node/containerlogs/*/*",
                              "/node/containerlogs/*/*/*"}) {
    if (!names) names = request.Match(pattern);
  }
  if (!names || (request.method != "GET" && request.method != "HEAD")) {
    return Status(Code::kUnsupported, "A node serves only GET of containers' logs");
  }
  Query query{.file = is_list ? "" : names->back()};
  ASSIGN_OR_RETURN(query.container, ContainerId::Parse(names->front()));
  for (const auto& [name, text] : request.parameters) {
    if (name != "size" && name != "start") continue;
    const std::optional<int64_t> number = ParseInt(text);
    if (!number) return Error(Code::kInvalid, "`{}` must be a number of bytes", name);
    if (name == "start" || *number < 0) {
      query.start = *number;
    } else {
      query.max_bytes = *number;
    }
  }
  return query;
}

void LogWeb::Answer(const rpc::HttpRequest& request, const rpc::Origin& origin,
                    rpc::HttpReply reply) {
  const Result<rpc::Claim> claim = rpc::ReadClaim(request, node_.id.host);
  if (claim.ok() && request.method == "OPTIONS") return reply(rpc::Greet(*claim));
  const Result<Query> query = ReadQuery(request);
  if (!query.ok()) return reply(rpc::HttpResponse::Of(query.status()));
  rpc::AuditEntry entry{"http",
                        "logs",
                        {claim.ok() ? claim->user : "", {}, origin.address},
                        query->container.ToString()};
  if (entry.caller.user.empty() && origin.owner)
    entry.caller.user = Account::Of(*origin.owner).name;
  auto done = [this, query = *query, entry = std::move(entry),
               reply = std::move(reply)](const Status& verdict) mutable {
    entry.WriteIfRefused(verdict);
    Result<rpc::HttpResponse> response = verdict.ok() ? Read(query) : verdict;
    reply(response.ok() ? std::move(*response) : rpc::HttpResponse::Of(response.status()));
  };
  if (!claim.ok()) return done(claim.status());
  Check(query->container.application(), origin, *claim, std::move(done));
}

void LogWeb::Check(const ApplicationId& id, const rpc::Origin& origin, const rpc::Claim& claim,
                   absl::AnyInvocable<void(const Status&)> done) {
  node::ReaderCheck check;
  check.set_id(++last_id_);
  *check.mutable_application() = rpc::ToWire(id);
  check.set_user(claim.user);
  check.set_address(origin.address);
  if (origin.owner) {
    const Result<rpc::Caller> caller = node_.settings.access.Admit(*origin.owner, claim.user);
    if (!caller.ok()) return done(caller.status());
    check.set_user(caller->user);
    check.set_standing(static_cast<int>(caller->standing));
  }
  Pending& pending = pending_[check.id()];
  pending.done = std::move(done);
  pending.patience.After(kVerdictTimeout, [this, id = check.id()] {
    Conclude(id, {Code::kUnavailable, "No ResourceManager has said who may read this"});
  });
  ask_(check);
}

void LogWeb::OnVerdict(const node::ReaderVerdict& verdict) {
  Conclude(verdict.id(),
           verdict.has_refusal() ? Status(Code::kForbidden, verdict.refusal()) : Status());
}

void LogWeb::Conclude(uint64_t id, const Status& verdict) {
  if (const auto pending = pending_.extract(id)) pending.mapped().done(verdict);
}

// Clients print the lines around a file as they come, so those are as people know them.
Result<rpc::HttpResponse> LogWeb::Read(const Query& query) const {
  const std::optional<LogFolder> folder =
      LogFolder::Find(node_.settings.log_folders, query.container);
  if (!folder)
    return Error(Code::kContainerNotFound, "This node has no logs of {}", query.container);
  if (query.file.empty()) return List(*folder, node_.id);
  Result<OpenedFile> file = folder->Open(query.file);
  if (!file.ok())
    return Error(Code::kContainerNotFound, "{} has no such log file", query.container);
  const auto size = static_cast<int64_t>(file->size);
  const uint64_t start =
      std::clamp<int64_t>(query.start < 0 ? size + query.start : query.start, 0, size);
  const std::string title = fmt::format("Container: {} on {}", query.container, node_.id);
  const std::string ending = fmt::format("End of LogType:{}.{}", query.file,
                                         containers_.IsLive(query.container)
                                             ? " The container still runs, so there may be more."
                                             : "");
  return rpc::HttpResponse{
      .status = "200 OK",
      .body =
          fmt::format("{}\nLogAggregationType: "
                      "LOCAL\n{}\nLogType:{}\nLogLastModifiedTime:{}\nLogLength:{}\nLogContents:\n",
                      title, std::string(title.size(), '='), query.file, TimeOfChange(*file), size),
      .file = std::move(file->fd),
      .file_offset = start,
      .file_size = std::min(query.max_bytes, size - start),
      .ending = fmt::format("{}\n{}\n\n", ending, std::string(ending.size(), '*'))};
}

}  // namespace heddle::nodemanager

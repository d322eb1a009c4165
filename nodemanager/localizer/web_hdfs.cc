#include "nodemanager/localizer/web_hdfs.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "common/text.h"
#include "nodemanager/localizer/download.h"

namespace heddle::nodemanager {
namespace {

using nlohmann::json;

Status ReadFailure(const HttpAnswer& reply) {
  const json body = json::parse(reply.body, nullptr, /*allow_exceptions=*/false);
  const auto field = [&](const char* name) {
    const json::json_pointer path(fmt::format("/RemoteException/{}", name));
    return body.contains(path) && body[path].is_string() ? body[path].get<std::string>() : "";
  };
  const std::string exception = field("exception");
  const std::string message = field("message");
  if (exception == "FileNotFoundException") return {Code::kFailed, "It does not exist"};
  const bool is_lasting = exception == "AccessControlException" ||
                          exception == "SecurityException" ||
                          (reply.status < 500 && reply.status != 403);
  return Error(is_lasting ? Code::kFailed : Code::kUnavailable, "HTTP {}: {} {}", reply.status,
               exception, Truncate(message.substr(0, message.find('\n')), 1000));
}

SourceEntry ReadEntry(const json& status) {
  const std::string permission = status.at("permission");
  return {.name = status.at("pathSuffix"),
          .is_folder = status.at("type") == "DIRECTORY",
          .changed_ms = status.at("modificationTime"),
          .bytes = status.at("length"),
          .others_may = permission.empty() ? 0 : permission.back() - '0'};
}

// The NameNodes that did not serve this thread's last call to them. A dead host costs a timeout.
std::set<std::string>& Failing() {
  thread_local std::set<std::string> urls;
  return urls;
}

class WebHdfsSource : public Source {
 public:
  WebHdfsSource(std::vector<std::string> name_nodes, std::string user, UnpackLimits limits)
      : name_nodes_(std::move(name_nodes)), user_(std::move(user)), limits_(std::move(limits)) {
    std::ranges::stable_partition(name_nodes_,
                                  [](const std::string& url) { return !Failing().contains(url); });
  }

  Result<SourceEntry> Examine(const fs::path& path) override {
    return Ask<SourceEntry>(path, "GETFILESTATUS",
                            [](const json& body) { return ReadEntry(body.at("FileStatus")); });
  }

  Result<std::vector<SourceEntry>> List(const fs::path& folder) override {
    return Ask<std::vector<SourceEntry>>(folder, "LISTSTATUS", [](const json& body) {
      std::vector<SourceEntry> entries;
      for (const json& status : body.at("FileStatuses").at("FileStatus"))
        entries.push_back(ReadEntry(status));
      return entries;
    });
  }

  Status Read(const fs::path& path, const SourceEntry& entry, const fs::path& file) override {
    RETURN_IF_ERROR(Call(path, "OPEN", {.file = file}).status());
    std::error_code error;
    const auto bytes = static_cast<int64_t>(fs::file_size(file, error));
    if (bytes == entry.bytes) return {};
    return Error(Code::kUnavailable, "{} bytes came, of {}", bytes, entry.bytes);
  }

  Status MakeFolder(const fs::path& path, mode_t mode) override {
    if (Examine(path).ok()) return {};
    // Missing parents get the same mode, so they must not be left open to all.
    RETURN_IF_ERROR(Call(path, fmt::format("MKDIRS&permission={:o}", mode & 0775), kPut).status());
    if (mode == (mode & 0775)) return {};
    return Call(path, fmt::format("SETPERMISSION&permission={:o}", mode), kPut).status();
  }

  Status Write(const fs::path& file, const fs::path& path) override {
    const fs::path partial = path.string() + ".tmp";
    ASSIGN_OR_RETURN(
        const std::string data_node,
        Ask<std::string>(
            partial, "CREATE&overwrite=true&permission=640&noredirect=true",
            [](const json& body) { return body.at("Location").get<std::string>(); }, kPut));
    ASSIGN_OR_RETURN(const HttpAnswer answer, Get({.url = data_node, .upload = file}, limits_));
    if (answer.status != 201) return ReadFailure(answer);
    ASSIGN_OR_RETURN(const bool is_renamed,
                     Ask<bool>(
                         partial, "RENAME&destination=" + EscapeUrl(path.native()),
                         [](const json& body) { return body.at("boolean").get<bool>(); }, kPut));
    return is_renamed ? Status() : Error(Code::kFailed, "{} cannot be renamed", partial.string());
  }

 private:
  inline static const Download kPut{.upload = fs::path()};

  template <typename T>
  Result<T> Ask(const fs::path& path, const std::string& operation, T (*read)(const json&),
                const Download& how = {}) {
    ASSIGN_OR_RETURN(const std::string body, Call(path, operation, how));
    try {
      return read(json::parse(body));
    } catch (const json::exception&) {
      return Error(Code::kFailed, "{} does not answer as WebHDFS does", name_nodes_[0]);
    }
  }

  Result<std::string> Call(const fs::path& path, const std::string& operation, Download how) {
    std::vector<std::string> failures;
    while (failures.size() < name_nodes_.size()) {
      how.url = fmt::format("{}/webhdfs/v1{}?op={}&user.name={}", name_nodes_[0],
                            EscapeUrl(path.native()), operation, EscapeUrl(user_));
      Result<HttpAnswer> reply = Get(how, limits_);
      Failing().erase(name_nodes_[0]);
      if (reply.ok() && reply->status == 200) return std::move(reply->body);
      const Status failure = reply.ok() ? ReadFailure(*reply) : reply.status();
      if (failure.code() != Code::kUnavailable) return failure;
      Failing().insert(name_nodes_[0]);
      failures.push_back(failure.In(name_nodes_[0]).message());
      std::ranges::rotate(name_nodes_, name_nodes_.begin() + 1);
    }
    return Status(Code::kUnavailable, Join(failures, "; "));
  }

  std::vector<std::string> name_nodes_;  // The one that answered last comes first.
  std::string user_;
  UnpackLimits limits_;
};

}  // namespace

std::unique_ptr<Source> WebHdfs(std::vector<std::string> name_nodes, std::string user,
                                UnpackLimits limits) {
  return std::make_unique<WebHdfsSource>(std::move(name_nodes), std::move(user), std::move(limits));
}

}  // namespace heddle::nodemanager

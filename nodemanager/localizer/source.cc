#include "nodemanager/localizer/source.h"

#include <sys/stat.h>

#include "common/text.h"
#include "nodemanager/localizer/download.h"
#include "nodemanager/localizer/web_hdfs.h"
#include "rpc/shell.h"

namespace heddle::nodemanager {
namespace {

constexpr int kCommandSeconds = 3600;

// Links are followed. The kernel ends a loop of them with an error.
class LocalSource : public Source {
 public:
  Result<SourceEntry> Examine(const fs::path& path) override {
    struct stat info {};
    if (stat(path.c_str(), &info) != 0) {
      return errno == ENOENT ? Status(Code::kFailed, "It does not exist") : ErrnoError("read it");
    }
    if (!S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode)) {
      return Status(Code::kInvalid, "It is neither a file nor a folder");
    }
    return SourceEntry{path.filename(), S_ISDIR(info.st_mode),
                       info.st_mtim.tv_sec * 1000 + info.st_mtim.tv_nsec / 1'000'000, info.st_size,
                       static_cast<int>(info.st_mode & S_IRWXO)};
  }

  Result<std::vector<SourceEntry>> List(const fs::path& folder) override {
    std::error_code error;
    const fs::directory_iterator readable(folder, error);
    RETURN_IF_ERROR(SystemError(error, "list " + folder.string()));
    std::vector<SourceEntry> entries;
    for (const std::string& name : ListFolder(folder)) {
      if (name.starts_with('.') && name.ends_with(".crc")) continue;  // Hadoop's hidden checksums.
      Result<SourceEntry> entry = Examine(folder / name);
      RETURN_IF_ERROR(entry.status().In((folder / name).native()));
      entries.push_back(std::move(*entry));
    }
    return entries;
  }

  Status Read(const fs::path& path, const SourceEntry& /*entry*/, const fs::path& file) override {
    std::error_code error;
    fs::copy_file(path, file, error);
    return SystemError(error, "copy " + path.string());
  }

  bool is_local() const override { return true; }
};

// One that can only be read, whole.
class OpaqueSource : public Source {
 public:
  Result<SourceEntry> Examine(const fs::path& /*path*/) override { return SourceEntry(); }
  Result<std::vector<SourceEntry>> List(const fs::path& /*folder*/) override {
    return std::vector<SourceEntry>();
  }
};

class WebSource : public OpaqueSource {
 public:
  WebSource(std::string origin, UnpackLimits limits)
      : origin_(std::move(origin)), limits_(std::move(limits)) {}

  Status Read(const fs::path& path, const SourceEntry& /*entry*/, const fs::path& file) override {
    ASSIGN_OR_RETURN(const HttpReply reply,
                     Get({origin_ + EscapeUrl(path.native()), file, true}, limits_));
    if (reply.status == 200) return {};
    const bool may_pass = reply.status >= 500 || reply.status == 429;
    return Error(may_pass ? Code::kUnavailable : Code::kFailed, "The server says HTTP {}",
                 reply.status);
  }

 private:
  std::string origin_;
  UnpackLimits limits_;
};

class CommandSource : public OpaqueSource {
 public:
  CommandSource(std::string command, std::string origin)
      : command_(std::move(command)), origin_(std::move(origin)) {}

  // It cannot be told that everyone may read it.
  Result<SourceEntry> Examine(const fs::path& /*path*/) override {
    return SourceEntry{.others_may = 0};
  }

  Status Read(const fs::path& path, const SourceEntry& /*entry*/, const fs::path& file) override {
    std::string literal;  // The command would take it for a pattern.
    for (const char byte : path.native()) {
      if (std::string_view("\\*?[]{}").find(byte) != std::string_view::npos) literal += '\\';
      literal += byte;
    }
    const auto [succeeded, said] = rpc::RunCommand(
        fmt::format("{} fs -get {} {} 2>&1", command_, ShellQuote(origin_ + literal),
                    ShellQuote("file://" + EscapeUrl(file.native()))));
    if (succeeded) return {};
    const std::vector<std::string> lines = Split(said, '\n');
    const auto own =
        std::ranges::find_if(lines, [](const std::string& line) { return line.find("get: ") < 2; });
    return Error(Code::kFailed, "`hadoop fs` has failed: {}",
                 Truncate(own != lines.end() ? *own : said, 1000));
  }

 private:
  std::string command_;
  std::string origin_;
};

}  // namespace

Result<std::unique_ptr<Source>> OpenSource(const Resource& resource, const std::string& user,
                                           const SourceSettings& settings,
                                           const UnpackLimits& limits) {
  using Opened = std::unique_ptr<Source>;
  const std::string& scheme = resource.scheme;
  if (scheme.empty() || scheme == "file") return Opened(std::make_unique<LocalSource>());
  if (scheme == "http" || scheme == "https")
    return Opened(std::make_unique<WebSource>(resource.Origin(), limits));
  if (scheme == "hdfs" || scheme == "webhdfs" || scheme == "swebhdfs") {
    ASSIGN_OR_RETURN(std::vector<std::string> name_nodes, settings.name_nodes.Of(resource));
    return WebHdfs(std::move(name_nodes), user, limits);
  }
  if (settings.hadoop_command.empty()) {
    return Error(Code::kUnsupported,
                 "The scheme {} needs $HADOOP_HOME/bin/hadoop, which this node does not have",
                 scheme);
  }
  return Opened(std::make_unique<CommandSource>(
      fmt::format("timeout {} env HADOOP_USER_NAME={} {}", kCommandSeconds, ShellQuote(user),
                  settings.hadoop_command),
      resource.Origin()));
}

}  // namespace heddle::nodemanager

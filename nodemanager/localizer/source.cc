#include "nodemanager/localizer/source.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <fmt/format.h>
#include <re2/re2.h>

#include "common/text.h"
#include "nodemanager/localizer/download.h"
#include "nodemanager/localizer/web_hdfs.h"
#include "rpc/shell.h"

namespace heddle::nodemanager {
namespace {

constexpr std::chrono::hours kCommandTimeout{1};

Status Copy(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::copy_file(from, to, error);
  return SystemError(error, "copy " + from.string());
}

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
    return Copy(path, file);
  }

  // A user's own group may be everyone's here, so it gets nothing.
  Status MakeFolder(const fs::path& path, mode_t mode) override {
    RETURN_IF_ERROR(heddle::MakeFolder(path.parent_path()));
    if (mkdir(path.c_str(), S_IRWXU) != 0)
      return errno == EEXIST ? Status() : ErrnoError("create " + path.string());
    if ((mode & S_IRWXO) != 0) chmod(path.c_str(), mode);
    return {};
  }

  Status Write(const fs::path& file, const fs::path& path) override {
    const fs::path partial = path.string() + ".tmp";
    unlink(partial.c_str());
    RETURN_IF_ERROR(Copy(file, partial));
    // The caller is about to remove what it is a copy of.
    ASSIGN_OR_RETURN(const UniqueFd copy, Open(partial, O_RDONLY));
    if (fsync(copy.get()) == 0 && rename(partial.c_str(), path.c_str()) == 0) return {};
    return ErrnoError("write " + path.string());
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
    ASSIGN_OR_RETURN(const HttpAnswer reply,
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
  CommandSource(std::string command, std::string origin, std::stop_token stop)
      : command_(std::move(command)), origin_(std::move(origin)), stop_(std::move(stop)) {}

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
    return Run(fmt::format("-get {} {}", ShellQuote(origin_ + literal), UrlOf(file)));
  }

  Status MakeFolder(const fs::path& /*path*/, mode_t /*mode*/) override {
    return {};
  }  // Write() does.

  Status Write(const fs::path& file, const fs::path& path) override {
    constexpr const char* kPrivate = "-Dfs.permissions.umask-mode=007";
    RETURN_IF_ERROR(Run(fmt::format("{} -mkdir -p {}", kPrivate,
                                    ShellQuote(origin_ + path.parent_path().native()))));
    return Run(
        fmt::format("{} -put {} {}", kPrivate, UrlOf(file), ShellQuote(origin_ + path.native())));
  }

 private:
  static std::string UrlOf(const fs::path& file) {
    return ShellQuote("file://" + EscapeUrl(file.native()));
  }

  Status Run(const std::string& arguments) const {
    const rpc::CommandResult result =
        rpc::RunCommand(fmt::format("{} fs {} 2>&1", command_, arguments), kCommandTimeout, stop_);
    if (result.succeeded) return {};
    const std::string& said = result.output;
    const std::vector<std::string> lines = Split(said, '\n');
    static const RE2 kOwnLine("^-?(get|put|mkdir): ");
    const auto own = std::ranges::find_if(
        lines, [](const std::string& line) { return RE2::PartialMatch(line, kOwnLine); });
    return Error(Code::kFailed, "`hadoop fs` has failed: {}",
                 Truncate(own != lines.end() ? *own : said, 1000));
  }

  std::string command_;
  std::string origin_;
  std::stop_token stop_;
};

}  // namespace

SourceSettings SourceSettings::Read(SettingsReader& reader, const Variables& variables) {
  // HDFS's keys are its own affair, so they are kept apart from those that are audited.
  const fs::path& folder = reader.config().folder();
  Config hdfs = Config::LoadDespiteFaults(
      folder, std::to_array<std::string_view>({"core-site.xml", "hdfs-site.xml"}));
  for (const std::string& error : hdfs.errors()) reader.AddError(error);
  SourceSettings sources{NameNodes(std::move(hdfs))};
  const auto home = variables.find("HADOOP_HOME");
  const std::string program = home == variables.end() ? "" : home->second + "/bin/hadoop";
  if (access(program.c_str(), X_OK) == 0) {
    sources.hadoop_command = fmt::format(
        "HADOOP_CONF_DIR={} {}", ShellQuote(fs::absolute(folder).native()), ShellQuote(program));
  }
  return sources;
}

Result<std::unique_ptr<Source>> OpenSource(const Resource& resource, const SourceUser& user,
                                           const SourceSettings& settings,
                                           const UnpackLimits& limits) {
  using Opened = std::unique_ptr<Source>;
  const std::string& scheme = resource.scheme;
  if (scheme.empty() || scheme == "file") return Opened(std::make_unique<LocalSource>());
  if (scheme == "http" || scheme == "https")
    return Opened(std::make_unique<WebSource>(resource.Origin(), limits));
  if (scheme == "hdfs" || scheme == "webhdfs" || scheme == "swebhdfs") {
    ASSIGN_OR_RETURN(std::vector<std::string> name_nodes, settings.name_nodes.Of(resource));
    return WebHdfs(std::move(name_nodes), user.name, limits);
  }
  if (settings.hadoop_command.empty()) {
    return Error(Code::kUnsupported,
                 "The scheme {} needs $HADOOP_HOME/bin/hadoop, which this node does not have",
                 scheme);
  }
  const Rights& rights = user.rights;
  const std::string prefix =
      rights.is_other()
          ? fmt::format("setpriv --reuid={} --regid={} --groups={}{}{} ", rights.uid, rights.gid,
                        rights.gid, rights.groups.empty() ? "" : ",", fmt::join(rights.groups, ","))
          : "";
  return Opened(
      std::make_unique<CommandSource>(fmt::format("{}env HADOOP_USER_NAME={} {}", prefix,
                                                  ShellQuote(user.name), settings.hadoop_command),
                                      resource.Origin(), limits.stop));
}

}  // namespace heddle::nodemanager

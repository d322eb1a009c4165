#include "resourcemanager/refresher.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include <glog/logging.h>

#include "common/audit/audit.h"
#include "common/keys.h"
#include "proto/hadoop/admin_protocol.pb.h"
#include "resourcemanager/settings.h"
#include "rpc/daemon.h"

namespace heddle::resourcemanager {
namespace {

// A file is read once it has stayed the same for this long, as it may be half written before.
constexpr std::chrono::seconds kWatchInterval{1};

bool IsRefreshed(const std::string& key) {
  for (const char* prefix :
       {"yarn.scheduler.", "yarn.resource-types.", "yarn.resourcemanager.monitor.",
        "yarn.resourcemanager.scheduler.monitor.", "yarn.nodemanager.",
        "yarn.resourcemanager.nodes.", "hadoop.proxyuser.", "heddle.security.allowed-"}) {
    if (key.starts_with(prefix)) return true;
  }
  return key == keys::kAclsEnabled.name || key == keys::kAdministrators.name ||
         key == keys::kStaticGroups.name || key == keys::kGroupsLifespan.name ||
         key == keys::kLabels.name || key == keys::kMaxPriority.name ||
         key == keys::kServiceAcls.name || key == keys::kDrainTimeout.name;
}

void WarnOfRestart(const Config& old, SettingsReader& reader) {
  const auto value_in = [](const Config& config, std::string_view key) {
    const Config::Entry* entry = config.Find(key);
    return entry == nullptr ? std::nullopt : std::optional(entry->value);
  };
  for (const auto& [name, key] : Key::All()) {
    if (!IsRefreshed(std::string(name)) && value_in(old, name) != value_in(reader.config(), name)) {
      reader.Warn(name, "this has changed, which takes effect at the next start");
    }
  }
}

}  // namespace

Refresher::Refresher(Core& core, const Config& config)
    : core_(core),
      config_(config),
      watched_(core.settings().policy->rules().watched_file),
      loaded_(WatchedVersion()),
      seen_(loaded_) {
  Watch();
}

void Refresher::Refresh(cluster::User user, Done done) {
  // The faults of the site's files are for administrators only.
  core_.Run(
      [user](cluster::Cluster& cluster) { return cluster.reports(user).CheckAdministrator(); },
      [this, user, done = std::move(done)](const Status& allowed) mutable {
        allowed.ok() ? Load(std::move(user), std::move(done)) : done(allowed);
      });
}

void Refresher::RefreshUnasked() {
  Load(core_.gate().DaemonUser(), [](const Result<Warnings>&) {});
}

void Refresher::RefreshNodes(const rpc::Caller& caller,
                             std::function<Status(cluster::Upkeep&, NodeFiles)> apply,
                             rpc::Reply reply) {
  if (const Status right = core_.gate().CheckAdministrator(caller); !right.ok())
    return reply(right);
  reader_.Post([this, apply = std::move(apply), reply = std::move(reply)]() mutable {
    Result<Config> config = config_.Reload();
    SettingsReader reader(config.ok() ? std::move(*config) : Config());
    NodeFiles files = NodeFiles::Read(reader);
    rpc::EventLoop::Main().Post([this, apply, files = std::move(files), reply = std::move(reply),
                                 read = config.ok() ? reader.status() : config.status()]() mutable {
      core_.Answer(
          std::move(reply),
          [apply, files, read](cluster::Cluster& cluster) {
            return (read.ok() ? apply(cluster.upkeep(), files) : read)
                .In("The nodes are as they were");
          },
          [] { return hadoop::RefreshNodesResponse(); });
    });
  });
}

void Refresher::Load(cluster::User user, Done done) {
  loaded_ = WatchedVersion();
  reader_.Post([this, user = std::move(user), done = std::move(done)]() mutable {
    Result<Config> config = config_.Reload();
    SettingsReader reader(config.ok() ? std::move(*config) : Config());
    auto settings = std::make_shared<Settings>(reader);
    settings->access.Resolve();
    if (config.ok()) WarnOfRestart(config_, reader);
    const Status read = config.ok() ? rpc::FinishReading(reader) : config.status();
    rpc::EventLoop::Main().Post([this, settings, user, read, warnings = audit::AllWarnings(reader),
                                 done = std::move(done)]() mutable {
      core_.Run(
          [settings, user, read](cluster::Cluster& cluster) {
            return read.ok() ? cluster.Refresh(settings->cluster, user) : read;
          },
          [this, settings, warnings = std::move(warnings),
           done = std::move(done)](const Status& status) mutable {
            if (!status.ok()) {
              const Status refusal = status.In("The queues are as they were");
              LOG(ERROR) << refusal.message();
              return done(refusal);
            }
            core_.gate().Update(settings->access, settings->cluster.access);
            LogRules(settings->cluster.policy->rules());
            watched_ = settings->cluster.policy->rules().watched_file;
            Watch();
            done(std::move(warnings));
          });
    });
  });
}

Refresher::Version Refresher::WatchedVersion() const {
  struct stat file {};
  if (stat(watched_.c_str(), &file) != 0) return {};
  return {file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

void Refresher::Watch() {
  if (watched_.empty()) return timer_.Cancel();
  timer_.After(kWatchInterval, [this] {
    const Version now = WatchedVersion();
    if (std::exchange(seen_, now) == now && now != loaded_ && now != Version()) RefreshUnasked();
    Watch();
  });
}

}  // namespace heddle::resourcemanager

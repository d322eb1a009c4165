#include "nodemanager/logs/archive.h"

#include <fcntl.h>

#include <algorithm>

#include <glog/logging.h>

#include "nodemanager/node_store.h"
#include "rpc/reply.h"

namespace heddle::nodemanager {
namespace {

constexpr int kUploadThreads = 2;
constexpr Duration kFirstRetry{500};
constexpr Duration kLongestRetry = std::chrono::minutes(5);
constexpr std::chrono::seconds kFlushTimeout{30};
constexpr mode_t kSharedMode = 01777;
constexpr mode_t kUserMode = 0770;

// The time since anything was written in the logs of an application.
Duration IdleTime(const fs::path& logs) {
  const ActAs owner(Rights::OfOwner(logs));
  std::error_code error;
  fs::file_time_type newest = fs::last_write_time(logs, error);
  for (fs::recursive_directory_iterator entry(logs, error), end; entry != end;
       entry.increment(error)) {
    newest = std::max(newest, entry->last_write_time(error));
  }
  return error ? Duration::zero()
               : std::chrono::floor<Duration>(fs::file_time_type::clock::now() - newest);
}

Status Send(Source& remote, const fs::path& file, fs::path path, const fs::path& folder,
            const std::string& name) {
  for (const fs::path& part : folder) RETURN_IF_ERROR(remote.MakeFolder(path /= part, kUserMode));
  path /= name;
  // The node has been here before, and has since been restarted.
  if (remote.Examine(path).ok()) path += fmt::format("_{}", EpochMs(rpc::WallClock()));
  return remote.Write(file, path);
}

}  // namespace

LogArchive::LogArchive(const Settings& settings, const NodeId& node, Janitor& janitor)
    : settings_(settings),
      node_(node),
      janitor_(janitor),
      notes_(settings.state_folder / "uploads"),
      workers_(settings.aggregation ? kUploadThreads : 0) {}

Status LogArchive::Expect(const ApplicationId& id, const kept::Upload& facts) const {
  if (!settings_.aggregation) return {};
  RETURN_IF_ERROR(MakeFolder(notes_));
  return WriteFile(NoteOf(id), facts.SerializeAsString());
}

bool LogArchive::IsExpected(const ApplicationId& id) const {
  return settings_.aggregation && access(NoteOf(id).c_str(), F_OK) == 0;
}

LogArchive::Hold LogArchive::Keep(const ApplicationId& id) {
  held_.insert(id);
  return {this, [id](LogArchive* self) {
            self->held_.erase(self->held_.find(id));
            self->Schedule(id, self->IsExpected(id) ? Duration() : self->settings_.log_retention);
          }};
}

void LogArchive::Restore() {
  std::map<ApplicationId, Duration> delays;
  for (const fs::path& root : settings_.log_folders) {
    for (const std::string& name : ListFolder(root)) {
      const Result<ApplicationId> id = ApplicationId::Parse(name);
      if (!id.ok() || held_.contains(*id)) continue;
      delays[*id] = std::max(delays[*id], settings_.log_retention - IdleTime(root / name));
    }
  }
  for (const std::string& name : ListFolder(notes_)) {
    const Result<ApplicationId> id = ApplicationId::Parse(name);
    if (id.ok() && IsExpected(*id)) delays[*id] = {};
  }
  for (const auto& [id, delay] : delays) Schedule(id, delay);
}

void LogArchive::Schedule(const ApplicationId& id, Duration delay) {
  if (has_retired_) return;
  due_.emplace(rpc::Now() + delay, id);
  DoWhatIsDue();
}

void LogArchive::DoWhatIsDue() {
  while (!due_.empty() && due_.begin()->first <= rpc::Now()) {
    const ApplicationId id = due_.extract(due_.begin()).mapped();
    if (held_.contains(id) || uploading_.contains(id)) continue;  // Either ends in a new turn.
    IsExpected(id) ? StartUpload(id) : Remove(id, Duration());
  }
  if (!due_.empty()) timer_.After(due_.begin()->first - rpc::Now(), [this] { DoWhatIsDue(); });
}

void LogArchive::StartUpload(const ApplicationId& id) {
  uploading_.insert(id);
  workers_.Post([this, id, containers = LogFolder::All(settings_.log_folders, id)] {
    rpc::EventLoop::Main().Post([this, id, containers, outcome = Upload(id, containers)] {
      OnUploaded(id, containers, outcome);
    });
  });
}

Status LogArchive::Upload(const ApplicationId& id, std::span<const LogFolder> containers) const {
  if (containers.empty()) return {};
  const Aggregation& aggregation = *settings_.aggregation;
  ASSIGN_OR_RETURN(const std::string note, ReadFile(NoteOf(id)));
  ASSIGN_OR_RETURN(const auto facts, rpc::ParseMessage<kept::Upload>(note));
  if (facts.user().empty()) return Error(Code::kFailed, "{} is damaged", NoteOf(id).string());
  const SourceUser user{facts.user(), Decode(facts.rights())};
  const UnpackLimits limits{.stop = stop_.get_token()};

  // If the daemon may not make the root, the user may, or else will be told why not.
  ASSIGN_OR_RETURN(auto remote, OpenSource(aggregation.root, {settings_.accounts.self.name},
                                           settings_.sources, limits));
  std::ignore = remote->MakeFolder(aggregation.root.source, kSharedMode);
  ASSIGN_OR_RETURN(remote, OpenSource(aggregation.root, user, settings_.sources, limits));

  const fs::path packed = containers[0].top() / "upload";
  Result<UniqueFd> file = [&] {
    const ActAs owner(user.rights);
    return Open(packed, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK);
  }();
  RETURN_IF_ERROR(file.status());
  Status status = WriteAggregated(*file, facts, containers, aggregation.compresses, limits.stop);
  const ActAs owner(user.rights);
  if (status.ok()) {
    status = Send(*remote, packed, aggregation.root.source, aggregation.FolderOf(user.name, id),
                  Aggregation::NameOf(node_));
  }
  unlink(packed.c_str());
  return status;
}

void LogArchive::OnUploaded(const ApplicationId& id, std::span<const LogFolder> containers,
                            const Status& outcome) {
  uploading_.erase(id);
  if (!outcome.ok()) {
    Duration& delay = back_offs_[id];
    delay = std::clamp(2 * delay, kFirstRetry, kLongestRetry);
    LOG(WARNING) << "The logs of " << id.ToString()
                 << " stay here until they can be uploaded: " << outcome.message();
    Schedule(id, delay);
  } else if (held_.contains(id) ||
             LogFolder::All(settings_.log_folders, id).size() > containers.size()) {
    // It has come back meanwhile.
    for (const LogFolder& each : containers) janitor_.Remove(each.path(), Duration(), each.top());
    Schedule(id, kFirstRetry);
  } else {
    back_offs_.erase(id);
    Remove(id, settings_.delete_delay);
  }
  if (uploading_.empty() && on_flushed_) std::exchange(on_flushed_, nullptr)();
}

void LogArchive::Remove(const ApplicationId& id, std::optional<Duration> delay) {
  unlink(NoteOf(id).c_str());
  for (const fs::path& root : settings_.log_folders) janitor_.Remove(root / id.ToString(), delay);
}

void LogArchive::Flush(rpc::Task done) {
  if (uploading_.empty()) return done();
  on_flushed_ = std::move(done);
  patience_.After(kFlushTimeout, [this] {
    if (on_flushed_) std::exchange(on_flushed_, nullptr)();
  });
}

}  // namespace heddle::nodemanager

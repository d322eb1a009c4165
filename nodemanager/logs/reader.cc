#include "nodemanager/logs/reader.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "nodemanager/logs/log_folder.h"
#include "rpc/convert.h"

namespace heddle::nodemanager {
namespace {

constexpr uint64_t kMaxReplyBytes = 1 << 20;

// A follower that has gone is not noticed, so none is kept for long.
constexpr std::chrono::seconds kMaxWait{30};
// The system limits the number of watches. Past that, followers ask again this often.
constexpr std::chrono::seconds kWaitWithoutWatch{1};

node::LogsReply ReplyOf(v1::ReadLogsResponse response) {
  node::LogsReply reply;
  *reply.mutable_read() = std::move(response);
  return reply;
}

node::LogsReply ReplyOf(const Status& failure) {
  node::LogsReply reply;
  reply.set_error(failure.message());
  return reply;
}

}  // namespace

LogReader::LogReader(const Settings& settings, const ContainerManager& containers, UniqueFd inotify)
    : settings_(settings), containers_(containers), inotify_(std::move(inotify)) {
  AwaitChanges();
}

void LogReader::Answer(const node::LogsQuery& query, Done done) {
  if (query.has_list()) {
    Result<v1::ListLogsResponse> list = List(query.list());
    if (!list.ok()) return done(ReplyOf(list.status()));
    node::LogsReply reply;
    *reply.mutable_list() = std::move(*list);
    return done(std::move(reply));
  }
  const Result<ContainerId> id = ContainerId::Parse(query.read().container_id());
  if (!id.ok()) return done(ReplyOf(id.status()));
  v1::ReadLogsResponse response = Read(*id, query.read());
  if (response.end() || response.chunks_size() > 0) return done(ReplyOf(std::move(response)));
  Follow(*id, query.read(), std::move(done));
}

Result<v1::ListLogsResponse> LogReader::List(const v1::ListLogsRequest& request) const {
  ASSIGN_OR_RETURN(const ApplicationId application, ApplicationId::Parse(request.application_id()));
  v1::ListLogsResponse response;
  for (const LogFolder& folder : LogFolder::All(settings_.log_folders, application)) {
    response.add_container_ids(folder.id.ToString());
  }
  return response;
}

v1::ReadLogsResponse LogReader::Read(const ContainerId& id,
                                     const v1::ReadLogsRequest& request) const {
  const std::optional<LogFolder> folder = LogFolder::Find(settings_.log_folders, id);
  v1::ReadLogsResponse response;
  uint64_t room = kMaxReplyBytes;
  for (const std::string& name : folder ? folder->Names() : std::vector<std::string>()) {
    const Result<OpenedFile> file = folder->Open(name);
    if (!file.ok() || rpc::ValidUtf8(name) != name) continue;
    const uint64_t tail = request.tail_bytes() == 0
                              ? file->size
                              : std::min<uint64_t>(request.tail_bytes(), file->size);
    const auto known = request.offsets().find(name);
    const uint64_t offset = known == request.offsets().end() ? file->size - tail : known->second;
    if (file->size <= offset) continue;
    Result<std::string> data = ReadAt(file->fd, offset, std::min(room, file->size - offset));
    if (!data.ok() || data->empty()) continue;
    room -= data->size();
    v1::ReadLogsResponse::Chunk& chunk = *response.add_chunks();
    chunk.set_file(name);
    chunk.set_offset(offset);
    chunk.set_data(std::move(*data));
  }
  response.set_end(room > 0 && !(request.follow() && containers_.IsLive(id)));
  return response;
}

void LogReader::Follow(const ContainerId& id, const v1::ReadLogsRequest& request, Done done) {
  Followers& followers = followers_[id];
  followers.waiting.emplace_back(request, std::move(done));
  if (followers.waiting.size() > 1) return;
  if (const std::optional<LogFolder> folder = LogFolder::Find(settings_.log_folders, id)) {
    followers.watch =
        inotify_add_watch(inotify_.get(), folder->path().c_str(), IN_MODIFY | IN_DONT_FOLLOW);
  }
  if (followers.watch >= 0) watches_[followers.watch] = id;
  followers.timer.After(followers.watch >= 0 ? kMaxWait : kWaitWithoutWatch,
                        [this, id] { Wake(id); });
  // Something may have been written just before the watch began.
  if (Read(id, request).chunks_size() > 0) Wake(id);
}

void LogReader::Wake(const ContainerId& id) {
  const auto followers = followers_.extract(id);
  if (!followers) return;
  inotify_rm_watch(inotify_.get(), followers.mapped().watch);
  watches_.erase(followers.mapped().watch);
  for (auto& [request, done] : followers.mapped().waiting) {
    done(ReplyOf(Read(followers.key(), request)));
  }
}

void LogReader::AwaitChanges() {
  inotify_.WhenReadable([this] {
    std::array<char, 16 << 10> events;
    const ssize_t size = read(inotify_.get(), events.data(), events.size());
    inotify_event event{};
    for (ssize_t at = 0; at < size; at += static_cast<ssize_t>(sizeof(event) + event.len)) {
      std::memcpy(&event, &events.at(at), sizeof(event));
      if (watches_.contains(event.wd)) Wake(ContainerId(watches_[event.wd]));
    }
    AwaitChanges();
  });
}

}  // namespace heddle::nodemanager

#include "nodemanager/logs/size_watch.h"

#include "common/keys.h"
#include "nodemanager/logs/log_folder.h"

namespace heddle::nodemanager {

LogSizeWatch::LogSizeWatch(const Settings& settings, ContainerManager& containers)
    : settings_(settings), containers_(containers), worker_(settings.max_log_bytes ? 1 : 0) {
  if (settings.max_log_bytes) Measure();
}

void LogSizeWatch::Measure() {
  worker_.Post([this, live = containers_.Live()] {
    for (const ContainerId& id : live) {
      const std::optional<LogFolder> folder = LogFolder::Find(settings_.log_folders, id);
      const int64_t bytes = folder ? folder->Bytes() : 0;
      if (bytes <= settings_.max_log_bytes) continue;
      rpc::EventLoop::Main().Post([this, id, bytes] {
        containers_.Stop(
            id,
            {ContainerExit::kTooManyLogs,
             fmt::format("Container killed as its logs have {} bytes. The limit is {}: see {}",
                         bytes, *settings_.max_log_bytes, keys::kLogFolderLimit.name)},
            /*at_once=*/true);
      });
    }
    rpc::EventLoop::Main().Post(
        [this] { timer_.After(settings_.log_watch_interval, [this] { Measure(); }); });
  });
}

}  // namespace heddle::nodemanager

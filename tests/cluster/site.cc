#include "cluster/site.h"

namespace heddle::cluster {

const Settings& Site::Reading::Get() const {
  EXPECT_OK(status);
  return settings;
}

Site::Reading Site::Read() const {
  const TempFolder folder;
  if (allocations) {
    folder.Write("fair-scheduler.xml", "<allocations>" + *allocations + "</allocations>");
  }
  SettingsReader reader(ConfigOf(folder, settings));
  Settings read = Settings::Read(reader);
  return {std::move(read), reader.status(), reader.warnings()};
}

Site Fair(const std::string& allocations, SettingsMap settings) {
  settings.insert({{"yarn.resourcemanager.scheduler.class",
                    "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"},
                   {"yarn.scheduler.fair.user-as-default-queue", "false"}});
  return {Capacity({}, std::move(settings)).settings, allocations};
}

Site Capacity(const SettingsMap& queues, SettingsMap settings) {
  for (const auto& [key, value] : queues) settings["yarn.scheduler.capacity." + key] = value;
  settings.insert({{"yarn.nm.liveness-monitor.expiry-interval-ms", "1d"},
                   {"yarn.am.liveness-monitor.expiry-interval-ms", "1d"},
                   {"yarn.resourcemanager.rm.container-allocation.expiry-interval-ms", "1d"}});
  return {std::move(settings)};
}

}  // namespace heddle::cluster

#pragma once

#include <optional>

#include "common/settings_reader.h"
#include "resourcemanager/zoo/settings.h"

namespace heddle::resourcemanager {

// Where the ResourceManager keeps its state.
struct StoreSettings {
  static StoreSettings Read(SettingsReader& reader);

  std::string ToString() const { return zoo ? zoo->ToString() : folder.string(); }

  bool recovers = false;
  std::optional<ZooSettings> zoo;  // Under HA it is set even if nothing is stored.
  fs::path folder;                 // Otherwise.
};

}  // namespace heddle::resourcemanager

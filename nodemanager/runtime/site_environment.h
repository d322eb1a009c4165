#pragma once

#include <map>
#include <string>

#include "common/settings_reader.h"

namespace heddle::nodemanager {

using Variables = std::map<std::string, std::string>;

// What the site puts in every container's environment. Hadoop's start scripts would have prepared
// it, so it comes from hadoop-env.sh and yarn-env.sh as well as from the daemon's own environment.
struct SiteEnvironment {
  // Runs bash, so call it before there are threads.
  static SiteEnvironment Read(SettingsReader& reader);

  Variables inherited;  // An application's own value replaces one of these.
  Variables forced;     // These are added to an application's own value, after a colon.
  std::string home;
  std::string java_home;
};

// The feature release of the JDK at `java_home`, such as 17. Zero if it cannot be told.
int JavaVersion(const fs::path& java_home);

}  // namespace heddle::nodemanager

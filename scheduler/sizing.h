#pragma once

#include "common/resource_types.h"
#include "common/settings_reader.h"
#include "common/status.h"
#include "scheduler/policy.h"

namespace heddle::scheduler {

// The sizes that containers come in.
struct Sizing {
  static Sizing Read(SettingsReader& reader, const ResourceTypes& types, const Policy& policy);

  // Raises `asked` to the minimum and then to a multiple of the increment, but not past `limit`.
  // Refuses an ask above `limit`: a container is never smaller than asked.
  Result<Resources> Round(const Resources& asked, const Resources& limit,
                          const ResourceTypes& types) const;

  Resources minimum{1024, 1};
  Resources increment{1024, 1};
  Resources maximum{8192, 4};
};

}  // namespace heddle::scheduler

#pragma once

#include "common/resource_types.h"
#include "common/settings_reader.h"
#include "common/status.h"

namespace heddle::scheduler {

// The sizes that containers come in.
struct Sizing {
  // Unless the site sets an increment, sizes are multiples of `step`, or else of the minimum.
  static Sizing Read(SettingsReader& reader, const ResourceTypes& types,
                     const std::optional<Resources>& step);

  // Raises `asked` to the minimum and then to a multiple of the increment, but not past `limit`.
  Resources Round(const Resources& asked, const Resources& limit) const;

  // The key that sets the maximum of `type`.
  static std::string MaximumKey(int type, const ResourceTypes& types);

  // Added to a node's capacity, this makes it boundless in the types that are not scheduled.
  Resources Slack() const { return {0, counts_vcores ? 0 : 2 * ResourceTypes::kMaxAmount}; }

  // `limit`, but unlimited in the types that are not scheduled.
  Resources Counted(Resources limit) const {
    if (!counts_vcores) limit[1] = Resources::kUnlimited;
    return limit;
  }

  Resources minimum{1024, 1};
  Resources increment{1024, 1};
  Resources maximum{8192, 4};
  bool counts_vcores = true;
};

}  // namespace heddle::scheduler

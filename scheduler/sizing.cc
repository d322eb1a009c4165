#include "scheduler/sizing.h"

#include "common/keys.h"

namespace heddle::scheduler {
namespace {

constexpr std::string_view kPrefix = "yarn.resource-types.";

}  // namespace

std::string Sizing::MaximumKey(int type, const ResourceTypes& types) {
  if (type >= 2) return fmt::format("{}{}.maximum-allocation", kPrefix, types[type].name);
  return std::string(type == 0 ? keys::kMaximumMemory.name : keys::kMaximumVcores.name);
}

Sizing Sizing::Read(SettingsReader& reader, const ResourceTypes& types,
                    const std::optional<Resources>& step) {
  Sizing sizing{.minimum{reader.Get(keys::kMinimumMemory), reader.Get(keys::kMinimumVcores)},
                .maximum{reader.Get(keys::kMaximumMemory), reader.Get(keys::kMaximumVcores)}};
  for (int type = 2; type < types.size(); ++type) sizing.maximum[type] = ResourceTypes::kMaxAmount;
  types.ReadAmounts(reader, kPrefix, ".minimum-allocation", sizing.minimum);
  types.ReadAmounts(reader, kPrefix, ".maximum-allocation", sizing.maximum);
  sizing.increment = step.value_or(sizing.minimum);
  types.ReadAmounts(reader, kPrefix, ".increment-allocation", sizing.increment);

  // A container of nothing would fit on a node without end.
  if (sizing.minimum.memory_mb() == 0)
    sizing.minimum[0] = std::max<int64_t>(1, sizing.increment[0]);
  // A value that could not be read is zero, and has been rejected already.
  const bool was_sound = reader.status().ok() || (sizing.maximum[0] > 0 && sizing.maximum[1] > 0);
  if (was_sound && !sizing.minimum.FitsIn(sizing.maximum)) {
    const bool memory = sizing.minimum.memory_mb() > sizing.maximum.memory_mb();
    reader.Reject(memory ? keys::kMinimumMemory.name : keys::kMinimumVcores.name,
                  fmt::format("the minimum allocation ({}) is above the maximum ({})",
                              types.Describe(sizing.minimum), types.Describe(sizing.maximum)));
  }
  return sizing;
}

Resources Sizing::Round(const Resources& asked, const Resources& limit) const {
  return Min(Max(asked, minimum).RoundedUp(increment), limit);
}

}  // namespace heddle::scheduler

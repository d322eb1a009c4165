#include "scheduler/sizing.h"

#include "common/keys.h"

namespace heddle::scheduler {
namespace {

constexpr std::string_view kPrefix = "yarn.resource-types.";

std::string MaximumSetting(int type, const ResourceTypes& types) {
  if (type >= 2) return fmt::format("as {}{}.maximum-allocation says", kPrefix, types[type].name);
  return fmt::format("as {} says",
                     type == 0 ? keys::kMaximumMemory.name : keys::kMaximumVcores.name);
}

}  // namespace

Sizing Sizing::Read(SettingsReader& reader, const ResourceTypes& types, const Policy& policy) {
  Sizing sizing{.minimum{reader.Get(keys::kMinimumMemory), reader.Get(keys::kMinimumVcores)},
                .maximum{reader.Get(keys::kMaximumMemory), reader.Get(keys::kMaximumVcores)}};
  for (int type = 2; type < types.size(); ++type) sizing.maximum[type] = ResourceTypes::kMaxAmount;
  types.ReadAmounts(reader, kPrefix, ".minimum-allocation", sizing.minimum);
  types.ReadAmounts(reader, kPrefix, ".maximum-allocation", sizing.maximum);
  sizing.increment = policy.DefaultIncrement(sizing.minimum);
  types.ReadAmounts(reader, kPrefix, ".increment-allocation", sizing.increment);

  // A container of nothing would fit on a node without end.
  if (sizing.minimum.memory_mb() == 0)
    sizing.minimum[0] = std::max<int64_t>(1, sizing.increment[0]);
  if (reader.status().ok() && !sizing.minimum.FitsIn(sizing.maximum)) {
    const bool memory = sizing.minimum.memory_mb() > sizing.maximum.memory_mb();
    reader.Reject(memory ? keys::kMinimumMemory.name : keys::kMinimumVcores.name,
                  fmt::format("the minimum allocation ({}) is above the maximum ({})",
                              types.Describe(sizing.minimum), types.Describe(sizing.maximum)));
  }
  return sizing;
}

Result<Resources> Sizing::Round(const Resources& asked, const Resources& limit,
                                const ResourceTypes& types) const {
  Resources size;
  for (int type = 0; type < types.size(); ++type) {
    if (asked[type] < 0 || asked[type] > limit[type]) {
      const bool by_node = limit[type] < maximum[type];
      return Error(Code::kInvalidResourceRequest,
                   "Invalid resource request: {} of {} is not between 0 and {}, {}", asked[type],
                   types[type].name, limit[type],
                   by_node ? "the most that the largest node has" : MaximumSetting(type, types));
    }
    const int64_t step = std::max<int64_t>(increment[type], 1);
    const int64_t steps = (std::max(asked[type], minimum[type]) + step - 1) / step;
    size[type] = std::min(steps * step, limit[type]);
  }
  return size;
}

}  // namespace heddle::scheduler

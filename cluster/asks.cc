#include "cluster/asks.h"

namespace heddle::cluster {

Status NormalizeAsks(const State& state, std::span<Ask> asks) {
  if (asks.empty()) return {};
  const Resources largest = state.scheduler.LargestContainer();
  for (Ask& ask : asks) {
    if (ask.count < 0) {
      return Error(Code::kInvalidResourceRequest,
                   "Invalid resource request: the number of containers is {}", ask.count);
    }
    if (ask.location.empty() || ask.location.size() > kMaxNameBytes) {
      return Error(Code::kInvalidResourceRequest,
                   "Invalid resource request: a host or rack needs a name of 1 to {} bytes",
                   kMaxNameBytes);
    }
    // A row can be cancelled even when the one node that could hold it has gone.
    if (ask.count == 0) continue;
    ASSIGN_OR_RETURN(ask.size,
                     state.settings.sizing.Round(ask.size, largest, state.settings.types));
  }
  return {};
}

}  // namespace heddle::cluster

#include "cluster/rules/asks.h"

#include "common/text.h"
#include "scheduler/keys.h"

namespace heddle::cluster {
namespace {

using scheduler::Queue;

Status CheckSize(const State& state, const Queue& leaf, const Resources& size,
                 const Resources& largest) {
  const ResourceTypes& types = state.settings.types;
  for (int type = 0; type < types.size(); ++type) {
    if (size[type] >= 0 && size[type] <= largest[type]) continue;
    std::string cause = "the most that the largest node has";
    if (largest[type] == state.scheduler.sizing().maximum[type]) {
      cause = fmt::format("as {} says", scheduler::Sizing::MaximumKey(type, types));
    } else if (largest[type] == leaf.spec->largest_container.value[type]) {
      cause =
          fmt::format("as {} says for queue {}", leaf.spec->largest_container.setting, leaf.path);
    }
    return Error(Code::kInvalidResourceRequest,
                 "Invalid resource request: {} of {} is not between 0 and {}, {}", size[type],
                 types[type].name, largest[type], cause);
  }
  return {};
}

Result<int> FindPool(const State& state, const Queue& leaf, const Ask& ask,
                     const std::string& otherwise) {
  const bool is_total = ask.location == scheduler::kAnywhere;
  if (!ask.label && (!is_total || otherwise.empty())) return int{scheduler::Pool::kUnlabelled};
  const std::string label = Truncate(Trim(ask.label.value_or(otherwise)), kMaxNameBytes);
  if (label.empty()) return int{scheduler::Pool::kUnlabelled};
  const auto refuse = [&](const std::string& why) {
    return Error(Code::kInvalidLabel, "Invalid resource request for the label '{}': {}", label,
                 why);
  };
  if (!state.settings.labels_enabled) {
    return refuse(fmt::format("{} is not true", keys::kLabelsEnabled.name));
  }
  if (!is_total) return refuse("only a request for '*' may have a label");
  if (!leaf.spec->MayUse(label))
    return refuse(fmt::format("the queue {} may not use it", leaf.path));
  const auto pool = state.labels.find(label);
  if (pool == state.labels.end()) return refuse("the cluster has no such label");
  return pool->second;
}

void WarnOfVcores(State& state, const Resources& size) {
  const scheduler::Sizing& sizing = state.scheduler.sizing();
  if (sizing.counts_vcores || size.vcores() <= std::max<int64_t>(sizing.minimum.vcores(), 1) ||
      std::exchange(state.has_warned_of_vcores, true)) {
    return;
  }
  state.effects.emplace_back(effect::Notice{fmt::format(
      "A container asks for {} vcores, but CPU is not scheduled, so a node may be given "
      "more than it has. To count vcores, set {} to DominantResourceCalculator",
      size.vcores(), keys::kCalculator.name)});
}

}  // namespace

Resources LargestContainer(const State& state, const Queue& leaf) {
  return Min(state.scheduler.LargestContainer(),
             Max(leaf.spec->largest_container.value, state.scheduler.sizing().minimum));
}

Status NormalizeAsks(State& state, const Queue& leaf, const std::string& label,
                     std::span<Ask> asks) {
  if (asks.empty()) return {};
  const Resources largest = LargestContainer(state, leaf);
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
    RETURN_IF_ERROR(CheckSize(state, leaf, ask.size, largest));
    ASSIGN_OR_RETURN(ask.pool,
                     FindPool(state, leaf, ask, label.empty() ? leaf.spec->default_label : label));
    ask.size = state.scheduler.sizing().Round(ask.size, largest);
    WarnOfVcores(state, ask.size);
  }
  return {};
}

}  // namespace heddle::cluster

#include "cluster/cluster.h"

#include <algorithm>

namespace heddle::cluster {

void Cluster::Advance(Time now, Duration wall_clock_lead) {
  state_.wall_clock_lead = wall_clock_lead;
  state_.now = std::max(state_.now, now);
  state_.gate.Advance(state_.now);
  nodes_.Expire();
  masters_.Expire();
  applications_.Expire();
}

std::vector<Effect> Cluster::Settle() {
  life_cycle_.GrantAll();
  life_cycle_.ForgetOldApplications();
  return std::exchange(state_.effects, {});
}

Time Cluster::next_deadline() const {
  return std::min({state_.gate.next_deadline(), nodes_.next_deadline(), masters_.next_deadline(),
                   applications_.next_deadline()});
}

}  // namespace heddle::cluster

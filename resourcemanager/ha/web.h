#pragma once

#include <optional>

#include "resourcemanager/ha/election.h"
#include "rpc/http/server.h"

namespace heddle::resourcemanager {

// What Hadoop's web port tells anyone of who is active. A standby sends all else to the leader, and
// a leader answers nothing else here. Without HA, `election` is null.
std::optional<rpc::HttpResponse> TellOfLeader(Election* election, Time started,
                                              const rpc::HttpRequest& request);

}  // namespace heddle::resourcemanager

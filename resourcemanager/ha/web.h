#pragma once

#include "common/time.h"
#include "resourcemanager/ha/election.h"
#include "rpc/http/server.h"

namespace heddle::resourcemanager {

// What Hadoop's web port tells of who is active. A standby sends all else to the leader.
rpc::HttpResponse AnswerOnWeb(Election& election, Time started, const rpc::HttpRequest& request);

}  // namespace heddle::resourcemanager

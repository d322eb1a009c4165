// From the parameters and bodies of REST calls to the messages that Hadoop's own clients send.

#pragma once

#include <set>
#include <string>

#include "proto/hadoop/client_protocol.pb.h"
#include "rpc/http/json.h"

namespace heddle::resourcemanager::web {

Result<hadoop::GetApplicationsRequest> ReadApplicationQuery(const rpc::HttpRequest& request);

// The words in a parameter, each spelt as in `choices`.
Result<std::vector<std::string>> ReadChoices(const rpc::HttpRequest& request,
                                             const std::string& parameter,
                                             const std::vector<std::string>& choices);
const std::vector<std::string>& ApplicationStates();

hadoop::ApplicationSubmissionContext ReadContext(const rpc::JsonReader& body);

}  // namespace heddle::resourcemanager::web

// The web UI's files, from ui/. They hold nothing of the cluster's, so anyone may have them.

#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "rpc/http/server.h"

namespace heddle::resourcemanager::web {

std::optional<rpc::HttpResponse> FindPage(const rpc::HttpRequest& request);

// Contents by name. The build makes it.
const std::map<std::string_view, std::string_view>& EmbeddedFiles();

}  // namespace heddle::resourcemanager::web

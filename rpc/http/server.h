#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "rpc/http/request.h"
#include "rpc/net/socket.h"

namespace heddle::rpc {

struct HttpResponse {
  std::string status;  // Such as "200 OK".
  std::string body;
  std::map<std::string, std::string> headers;  // The type is plain text, unless they give another.
};

// Answers one request on each connection, on the main loop. Bodies are not read. `handler` sees
// only targets that start with a slash.
Result<std::unique_ptr<Listener>> ServeHttp(
    const ListenAddress& where, std::function<HttpResponse(const HttpRequest&)> handler);

}  // namespace heddle::rpc

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "rpc/http/request.h"
#include "rpc/net/socket.h"
#include "rpc/security/caller.h"

namespace heddle::rpc {

struct HttpResponse {
  static HttpResponse Json(std::string text);
  static HttpResponse Redirect(const std::string& url);
  // For a probe of health.
  static HttpResponse Verdict(const Status& status);
  // With the status that suits it, and Hadoop's form of an error.
  static HttpResponse Of(const Status& failure);

  std::string status;  // Such as "200 OK".
  std::string body;
  std::map<std::string, std::string> headers;  // The type is plain text, unless they give another.
  // These follow the body: `file_size` bytes of a file, if it is valid, and then more text.
  UniqueFd file;
  uint64_t file_offset = 0;
  uint64_t file_size = 0;
  std::string ending;
};

// Use it once, on the main loop.
using HttpReply = absl::AnyInvocable<void(HttpResponse)>;
using HttpHandler = std::function<void(const HttpRequest&, const Origin&, HttpReply)>;

// Answers one request on each connection, on the main loop. `handler` sees only targets that start
// with a slash.
Result<std::unique_ptr<Listener>> ServeHttp(const ListenAddress& where, HttpHandler handler);

// On each request that the web proxy forwards. The kernel would vouch for the proxy's own account,
// so no daemon serves these.
inline constexpr const char* kProxyMark = "x-heddle-proxied";

// The name that a request claims, as with Hadoop's simple authentication: by `user.name`, or by the
// cookie that Greet() has set. Fails if it is addressed to a name that is not `own_host` or this
// machine's, as that of a page whose own name has been pointed here would be, or if it comes from
// another site's page.
Result<Claim> ReadClaim(const HttpRequest& request, const std::string& own_host);
// The answer to OPTIONS, with which Hadoop's clients give their name.
HttpResponse Greet(const Claim& claim);

}  // namespace heddle::rpc

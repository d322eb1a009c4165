#include "rpc/http/server.h"

#include <re2/re2.h>

#include "common/text.h"
#include "rpc/http/json.h"
#include "rpc/net/connection.h"
#include "rpc/security/crypto.h"

namespace heddle::rpc {
namespace {

constexpr std::chrono::seconds kTimeout{30};
constexpr std::chrono::minutes kSendTimeout{30};  // The reader may be a pager.
constexpr uint32_t kMaxHeadBytes = 64 << 10;
constexpr uint64_t kMaxBodyBytes = 4 << 20;
constexpr std::string_view kCookie = "hadoop.auth=";

// The status, and the class that Hadoop's error would name.
std::pair<const char*, std::string_view> KindOf(Code code) {
  switch (code) {
    case Code::kDenied:
    case Code::kForbidden:
      return {"403 Forbidden", "org.apache.hadoop.yarn.webapp.ForbiddenException"};
    case Code::kApplicationNotFound:
    case Code::kAttemptNotFound:
    case Code::kContainerNotFound:
    case Code::kUnsupported:
      return {"404 Not Found", "org.apache.hadoop.yarn.webapp.NotFoundException"};
    case Code::kUnavailable:
      return {"503 Service Unavailable", "org.apache.hadoop.ipc.RetriableException"};
    default:
      return {"400 Bad Request", "org.apache.hadoop.yarn.webapp.BadRequestException"};
  }
}

class Client : public Connection {
 public:
  Client(UniqueFd socket, Origin origin, HttpHandler handler)
      : Connection(std::move(socket), EventLoop::Main()),
        origin_(std::move(origin)),
        handler_(std::move(handler)) {
    SetTimeout(kTimeout);
  }

 private:
  void OnData(std::string_view bytes) override {
    const Result<std::optional<HttpRequest>> next = reader_.Take(bytes);
    if (!next.ok()) return Send(HttpResponse::Of(next.status()));
    const std::optional<HttpRequest>& request = *next;
    if (!request && reader_.TakeWishToContinue()) Write("HTTP/1.1 100 Continue\r\n\r\n");
    if (!request) return;
    if (!request->target.starts_with('/')) return Send({"400 Bad Request", "That is not a path"});
    SetReading(false);
    handler_(*request, origin_,
             [this, alive = shared_from_this(), with_body = request->method != "HEAD"](
                 HttpResponse response) { Send(std::move(response), with_body); });
  }

  void Send(HttpResponse response, bool with_body = true) {
    response.headers.insert(
        {{"Connection", "close"},
         {"Content-Length",
          std::to_string(response.body.size() + response.file_size + response.ending.size())},
         {"Content-Type", "text/plain; charset=utf-8"},
         {"Cache-Control", "no-store"},
         {"Cross-Origin-Resource-Policy", "same-origin"},
         {"X-Content-Type-Options", "nosniff"}});
    std::string text = fmt::format("HTTP/1.1 {}\r\n", response.status);
    for (const auto& [name, value] : response.headers)
      text += fmt::format("{}: {}\r\n", name, value);
    Write(text + "\r\n");
    if (with_body) {
      Write(std::move(response.body));
      SendFile(std::move(response.file), response.file_offset, response.file_size);
      Write(std::move(response.ending));
    }
    SetTimeout(kSendTimeout);
    Close();
  }

  Origin origin_;
  HttpHandler handler_;
  HttpReader reader_{kMaxHeadBytes, kMaxBodyBytes};
};

}  // namespace

HttpResponse HttpResponse::Json(std::string text) {
  return {"200 OK", std::move(text), {{"Content-Type", "application/json"}}};
}

HttpResponse HttpResponse::Redirect(const std::string& url) {
  return {"307 Temporary Redirect", url, {{"Location", url}}};
}

HttpResponse HttpResponse::Verdict(const Status& status) {
  if (status.ok()) return {"200 OK", "OK\n"};
  return {"503 Service Unavailable", status.message() + "\n"};
}

HttpResponse HttpResponse::Of(const Status& failure) {
  const auto [line, class_name] = KindOf(failure.code());
  HttpResponse response = Respond(
      {{"RemoteException", Object({{"exception", class_name.substr(class_name.rfind('.') + 1)},
                                   {"message", failure.message()},
                                   {"javaClassName", class_name}})}});
  response.status = line;
  return response;
}

Result<std::unique_ptr<Listener>> ServeHttp(const ListenAddress& where, HttpHandler handler) {
  return Listener::Bind(where, [handler = std::move(handler)](UniqueFd socket) {
    Origin origin = Origin::Of(socket.get());
    std::make_shared<Client>(std::move(socket), std::move(origin), handler)->Start();
  });
}

Result<Claim> ReadClaim(const HttpRequest& request, const std::string& own_host) {
  if (request.headers.contains(kProxyMark)) {
    return Status(Code::kDenied, "A tracking URL may not lead to one of the cluster's daemons");
  }
  const Result<Address> addressed = Address::Parse(ToLower(request.Header("host")), 0);
  const std::string host = addressed.ok() ? addressed->host : "";
  const bool is_number = host.find(':') != std::string::npos ||
                         host.find_first_not_of("0123456789.") == std::string::npos;
  if (!is_number && host != "localhost" && host != ToLower(own_host) &&
      host != ToLower(HostName())) {
    return Error(Code::kDenied, "This is {}, not {}", own_host, Truncate(host, 255));
  }
  // A browser says whose page is calling. It runs as its user, whom the kernel would vouch for.
  if (const std::string page = request.Header("origin");
      !page.empty() && ToLower(page) != "http://" + ToLower(request.Header("host"))) {
    return Error(Code::kDenied, "A page of {} may not call this site", Truncate(page, 255));
  }
  if (const auto name = request.parameters.find("user.name"); name != request.parameters.end()) {
    return Claim{name->second};
  }
  // Java quotes the value, and may put other fields before it.
  static const RE2 kValue(fmt::format(R"({}"?([\w+/]*))", kCookie));
  std::string value;
  RE2::PartialMatch(request.Header("cookie"), kValue, &value);
  return Claim{FromBase64(value).value_or("")};
}

HttpResponse Greet(const Claim& claim) {
  if (claim.user.empty()) return {"200 OK"};
  return {
      "200 OK",
      "",
      {{"Set-Cookie", fmt::format("{}\"{}\"; Path=/; HttpOnly", kCookie, ToBase64(claim.user))}}};
}

}  // namespace heddle::rpc

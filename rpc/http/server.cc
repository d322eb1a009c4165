#include "rpc/http/server.h"

#include "rpc/net/connection.h"

namespace heddle::rpc {
namespace {

using Handler = std::function<HttpResponse(const HttpRequest&)>;

constexpr std::chrono::seconds kTimeout{30};
constexpr uint32_t kMaxHeadBytes = 64 << 10;

class Client : public Connection {
 public:
  Client(UniqueFd socket, Handler handler)
      : Connection(std::move(socket), EventLoop::Main()), handler_(std::move(handler)) {
    SetTimeout(kTimeout);
  }

 private:
  void OnData(std::string_view bytes) override {
    input_ += bytes;
    const Result<std::optional<HttpRequest>> next = TakeHttpRequest(input_, kMaxHeadBytes);
    if (!next.ok()) return Send({"400 Bad Request", next.status().message()});
    const std::optional<HttpRequest>& request = *next;
    if (!request) return;
    if (!request->target.starts_with('/')) return Send({"400 Bad Request", "That is not a path"});
    Send(handler_(*request), /*with_body=*/request->method != "HEAD");
  }

  void Send(HttpResponse response, bool with_body = true) {
    response.headers.insert({{"Connection", "close"},
                             {"Content-Length", std::to_string(response.body.size())},
                             {"Content-Type", "text/plain; charset=utf-8"},
                             {"X-Content-Type-Options", "nosniff"}});
    std::string text = fmt::format("HTTP/1.1 {}\r\n", response.status);
    for (const auto& [name, value] : response.headers)
      text += fmt::format("{}: {}\r\n", name, value);
    Write(text + "\r\n" + (with_body ? response.body : ""));
    Close();
  }

  Handler handler_;
  std::string input_;
};

}  // namespace

Result<std::unique_ptr<Listener>> ServeHttp(const ListenAddress& where, Handler handler) {
  return Listener::Bind(where, [handler = std::move(handler)](UniqueFd socket) {
    std::make_shared<Client>(std::move(socket), handler)->Start();
  });
}

}  // namespace heddle::rpc

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "rpc/grpc/stream.h"
#include "rpc/net/event_loop.h"
#include "rpc/security/access_policy.h"

namespace heddle::rpc {

// Serves gRPC, with reflection and health, to the accounts that an AccessPolicy admits. Handlers
// run on the main loop. Once it has a connection, it must last as long as that loop runs.
class GrpcServer {
 public:
  using Stream = std::shared_ptr<GrpcStream>;
  using Handler = std::function<void(const Peer&, const Stream&)>;

  // `access` must outlive the server.
  explicit GrpcServer(const AccessPolicy& access) : access_(access) {}

  // `handler` gets each new call, and must Listen() to it.
  void ServeStream(std::string_view path, Handler handler);

  // For a method that takes one request. If `handler` returns a task, that runs when the call ends.
  template <typename Request, typename Response, typename RequestHandler>
  void ServeRequest(GrpcMethod<Request, Response> method, RequestHandler handler) {
    ServeBytes(method.path,
               [handler = std::move(handler)](const Peer& peer, std::string_view bytes,
                                              const Stream& stream) -> Task {
                 const Result<Request> request = ParseMessage<Request>(bytes);
                 if (request.ok()) return handler(peer, *request, stream);
                 stream->Finish(request.status());
                 return nullptr;
               });
  }

  // Has `owner`'s `handler` answer a unary method, at once or later.
  template <typename Owner, typename Request, typename Response>
  void Serve(GrpcMethod<Request, Response> method, Owner* owner,
             void (Owner::*handler)(const Peer&, const Request&, Reply)) {
    ServeRequest(method,
                 [=](const Peer& peer, const Request& request, const Stream& stream) -> Task {
                   (owner->*handler)(peer, request, UnaryReply(stream));
                   return nullptr;
                 });
  }

  // Takes over a connection. Call it only after every Serve.
  void Accept(UniqueFd socket);

 private:
  class Backend;

  static Reply UnaryReply(const Stream& stream);
  void ServeBytes(std::string_view path,
                  std::function<Task(const Peer&, std::string_view, const Stream&)> handler);

  const AccessPolicy& access_;
  std::map<std::string, Handler> handlers_;  // By path.

  // gRPC tells which descriptor a call came in on, but descriptors are reused. So that no call can
  // be taken for a later connection's, those that are refused go to a server that only refuses.
  // gRPC cannot be shut down promptly with calls open, so neither is ever destroyed.
  Backend* admitted_ = nullptr;
  Backend* refused_ = nullptr;
};

}  // namespace heddle::rpc

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include <google/protobuf/message.h>

#include "common/files.h"
#include "rpc/grpc/stream.h"
#include "rpc/net/event_loop.h"
#include "rpc/security/audit.h"
#include "rpc/security/caller.h"
#include "rpc/security/cluster_credential.h"

namespace heddle::rpc {

// Serves gRPC, with reflection and health, in plain text and on the same port over TLS to those who
// hold the credential. Handlers run on the main loop. Once it has a connection, it must last as
// long as that loop runs.
class GrpcServer {
 public:
  using Stream = std::shared_ptr<GrpcStream>;
  using Handler = std::function<void(const Origin&, const Caller&, const Stream&)>;

  struct Options {
    std::function<Status(const Origin&)> screen;  // Asked of each connection.
    std::function<Result<Caller>(std::string_view path, const Origin&, const Claim&)> admit;
    std::optional<ClusterCredential> credential;
  };

  // A method, for those who call it some other way. `call` takes a message like `prototype`.
  struct Unary {
    const google::protobuf::Message* prototype = nullptr;
    std::function<void(std::string_view via, const Caller&, const Message&, Reply)> call;
  };

  explicit GrpcServer(Options options) : options_(std::move(options)) {}

  // `handler` gets each new call, and must Listen() to it or Finish() it.
  void ServeStream(std::string_view path, Handler handler);

  // For a method that takes one request. If `handler` returns a task, that runs when the call ends.
  template <typename Request, typename Response, typename RequestHandler>
  void ServeRequest(GrpcMethod<Request, Response> method, RequestHandler handler) {
    ServeBytes(method.path,
               [handler = std::move(handler)](const Caller& caller, std::string_view bytes,
                                              const Stream& stream) -> Task {
                 const Result<Request> request = ParseMessage<Request>(bytes);
                 if (request.ok()) return handler(caller, *request, stream);
                 stream->Finish(request.status());
                 return nullptr;
               });
  }

  // Has `owner`'s `handler` answer a unary method, at once or later.
  template <typename Owner, typename Request, typename Response>
  void Serve(GrpcMethod<Request, Response> method, Owner* owner,
             void (Owner::*handler)(const Caller&, const Request&, Reply)) {
    Unary& unary = unaries_[std::string(method.path)];
    unary = {&Request::default_instance(),
             [=](std::string_view via, const Caller& caller, const Message& message, Reply reply) {
               const auto& request = static_cast<const Request&>(message);
               AuditEntry entry{via, NameOf(method.path), caller, SubjectOf(request)};
               (owner->*handler)(caller, request,
                                 Audited(std::move(entry), method.is_change, std::move(reply)));
             }};
    ServeRequest(
        method,
        [&unary](const Caller& caller, const Request& request, const Stream& stream) -> Task {
          unary.call("grpc", caller, request, UnaryReply(stream));
          return nullptr;
        });
  }

  // By path.
  const std::map<std::string, Unary>& unaries() const { return unaries_; }

  // Takes over a connection. Call it only after every Serve.
  void Accept(UniqueFd socket);

 private:
  class Backend;
  enum Kind { kAdmitted, kRefused, kSecure };

  static std::string NameOf(std::string_view path) {
    return std::string(path.substr(path.rfind('/') + 1));
  }
  static Reply UnaryReply(const Stream& stream);
  void ServeBytes(std::string_view path,
                  std::function<Task(const Caller&, std::string_view, const Stream&)> handler);
  void Route(UniqueFd socket);

  const Options options_;
  std::map<std::string, Handler> handlers_;  // By path.
  std::map<std::string, Unary> unaries_;
  // Connections that are refused go to a server that only refuses, and takes no large message.
  // gRPC cannot be shut down promptly with calls open, so none is ever destroyed.
  std::map<Kind, Backend*> backends_;
};

}  // namespace heddle::rpc

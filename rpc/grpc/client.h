#pragma once

#include <memory>
#include <string_view>

#include "common/files.h"
#include "rpc/grpc/stream.h"
#include "rpc/security/caller.h"
#include "rpc/security/cluster_credential.h"

namespace grpc {
class Channel;
}

namespace heddle::rpc {

// gRPC over one connected socket. If that breaks, every call fails with kUnavailable: it does not
// dial again. Callbacks run on the main loop.
class GrpcClient {
 public:
  // Each call makes `claim`.
  GrpcClient(UniqueFd socket, Claim claim);
  // Over TLS, with a connection of its own to where `socket` leads. Both ends prove the credential.
  GrpcClient(const UniqueFd& socket, const ClusterCredential& credential);

  // The caller must Listen() to the result.
  std::shared_ptr<GrpcStream> Open(std::string_view path) const;

  // Sends one request. `on_response` gets each response, and `on_end` the call's status.
  template <typename Request, typename Response, typename OnResponse>
  void Subscribe(GrpcMethod<Request, Response> method, const Request& request,
                 OnResponse on_response, GrpcStream::OnEnd on_end) const {
    const std::shared_ptr<GrpcStream> stream = Open(method.path);
    stream->Listen(
        [call = stream.get(),
         on_response = std::move(on_response)](std::string_view bytes) mutable {
          Result<Response> response = ParseMessage<Response>(bytes);
          response.ok() ? on_response(std::move(*response)) : call->Cancel();
        },
        std::move(on_end));
    stream->Write(request);
    stream->Finish({});
  }

  // A unary call. `done` gets a Result<Response>.
  template <typename Request, typename Response, typename Done>
  void Call(GrpcMethod<Request, Response> method, const Request& request, Done done) const {
    const auto response = std::make_shared<Response>();
    Subscribe(
        method, request, [response](Response received) { *response = std::move(received); },
        [response, done = std::move(done)](const Status& status) mutable {
          done(status.ok() ? Result<Response>(std::move(*response)) : status);
        });
  }

 private:
  std::shared_ptr<grpc::Channel> channel_;
  Claim claim_;
};

}  // namespace heddle::rpc

#include "rpc/grpc/client.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/create_channel_posix.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include "rpc/grpc/transport.h"
#include "rpc/net/socket.h"

namespace heddle::rpc {
namespace {

grpc::ChannelArguments Arguments() {
  ShareQueue(/*polls=*/true);  // Also starts the library.
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxGrpcMessageBytes);
  return arguments;
}

class ClientStream : public QueuedStream {
 public:
  ClientStream() : QueuedStream(/*polls=*/true) {}

  void Start(const std::shared_ptr<grpc::Channel>& channel, std::string_view path,
             const Claim& claim) {
    if (!claim.user.empty()) context_.AddMetadata(kUserHeader, claim.user);
    if (!claim.proxy.empty()) context_.AddMetadata(kProxyHeader, claim.proxy);
    stream_ = grpc::GenericStub(channel).PrepareCall(&context_, std::string(path), &queue());
    stream_->StartCall(Tag([this](bool ok) { ok ? Open() : OnReadsDone(); }));
  }

  void Cancel() override { context_.TryCancel(); }

 private:
  void StartRead(grpc::ByteBuffer* buffer, void* tag) override { stream_->Read(buffer, tag); }
  void StartWrite(const grpc::ByteBuffer& buffer, void* tag) override {
    stream_->Write(buffer, tag);
  }
  void StartFinish(const Status& /*status*/, void* tag) override { stream_->WritesDone(tag); }

  void OnReadsDone() override {
    stream_->Finish(&status_, Tag([this](bool) { End(FromGrpc(status_)); }));
  }

  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  grpc::Status status_;
};

}  // namespace

GrpcClient::GrpcClient(UniqueFd socket, Claim claim) : claim_(std::move(claim)) {
  channel_ = grpc::CreateCustomInsecureChannelFromFd("heddle", socket.Release(), Arguments());
}

GrpcClient::GrpcClient(const UniqueFd& socket, const ClusterCredential& credential) {
  grpc::ChannelArguments arguments = Arguments();
  arguments.SetSslTargetNameOverride(ClusterCredential::kName);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // So that no back-off is inherited.
  // This also has the kernel break a connection whose data goes unacknowledged for 20 s.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 3'600'000);
  const Address server = PeerAddress(socket.get());
  channel_ = grpc::CreateCustomChannel(
      fmt::format("ipv{}:{}", server.host.find(':') == std::string::npos ? 4 : 6, server),
      grpc::SslCredentials({credential.certificate, credential.key, credential.certificate}),
      arguments);
}

std::shared_ptr<GrpcStream> GrpcClient::Open(std::string_view path) const {
  auto stream = std::make_shared<ClientStream>();
  stream->Start(channel_, path, claim_);
  return stream;
}

}  // namespace heddle::rpc

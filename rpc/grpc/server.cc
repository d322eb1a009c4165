#include "rpc/grpc/server.h"

#include <sys/socket.h>

#include <absl/strings/str_replace.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/server_posix.h>
#include <grpcpp/support/async_stream.h>

#include "common/address.h"
#include "rpc/grpc/transport.h"

namespace heddle::rpc {
namespace {

using ByteStream = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

constexpr std::chrono::seconds kFirstByteTimeout{60};
constexpr char kTlsHandshake = 0x16;

std::shared_ptr<grpc::ServerCredentials> Tls(const ClusterCredential& credential) {
  grpc::SslServerCredentialsOptions options(
      GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = credential.certificate;
  options.pem_key_cert_pairs.push_back({credential.key, credential.certificate});
  return grpc::SslServerCredentials(options);
}

// From "ipv4:10.0.0.1:5000" or "ipv6:%5B::1%5D:5000".
std::string HostOf(const std::string& peer) {
  const std::string address =
      absl::StrReplaceAll(peer.substr(peer.find(':') + 1), {{"%5B", "["}, {"%5D", "]"}});
  const Result<Address> parsed = Address::Parse(address);
  return parsed.ok() ? parsed->host : "";
}

// What a generated service does, but for methods that are named at run time.
class ByteService : public grpc::Service {
 public:
  // Returns the method's index. `path` must outlive the service.
  int Add(const std::string& path) {
    AddMethod(new grpc::internal::RpcServiceMethod(
        path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodRaw(size_);
    return size_++;
  }

  using grpc::Service::RequestAsyncBidiStreaming;

 private:
  int size_ = 0;
};

class ServerStream : public QueuedStream {
 public:
  ServerStream() : QueuedStream(/*polls=*/false) {}

  // Waits for a call of one method.
  void Await(ByteService& service, int method, grpc::ServerCompletionQueue& arrivals,
             Task on_call) {
    context_.AsyncNotifyWhenDone(Tag([this](bool) {
      End(context_.IsCancelled() ? Status(Code::kAborted, "The caller has gone") : Status());
    }));
    service.RequestAsyncBidiStreaming(method, &context_, &stream_, &queue(), &arrivals,
                                      Tag([this, on_call = std::move(on_call)](bool ok) mutable {
                                        if (!ok) return;
                                        Open();
                                        on_call();
                                      }));
  }

  std::string peer() const { return context_.peer(); }
  Claim claim() const {
    const auto find = [this](const char* name) {
      const auto entry = context_.client_metadata().find(name);
      return entry == context_.client_metadata().end()
                 ? ""
                 : std::string(entry->second.begin(), entry->second.end());
    };
    return {find(kUserHeader), find(kProxyHeader)};
  }
  void Cancel() override { context_.TryCancel(); }

 private:
  void StartRead(grpc::ByteBuffer* buffer, void* tag) override { stream_.Read(buffer, tag); }
  void StartWrite(const grpc::ByteBuffer& buffer, void* tag) override {
    stream_.Write(buffer, tag);
  }
  void StartFinish(const Status& status, void* tag) override {
    stream_.Finish(ToGrpc(status), tag);
  }
  void OnReadsDone() override {}

  grpc::ServerContext context_;
  ByteStream stream_{&context_};
};

}  // namespace

// One grpc::Server. It listens on nothing: it is handed connections.
class GrpcServer::Backend {
 public:
  Backend(const GrpcServer& owner, Kind kind) : options_(owner.options_), kind_(kind) {
    std::vector<Method> methods;
    for (const auto& [path, handler] : owner.handlers_) {
      ByteService& service = services_[path.substr(1, path.rfind('/') - 1)];
      methods.push_back({&service, service.Add(path), &handler, path});
    }
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    for (auto& [name, service] : services_) builder.RegisterService(&service);
    if (kind != kRefused) builder.SetMaxReceiveMessageSize(kMaxGrpcMessageBytes);
    if (kind == kSecure) {
      acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
          grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
          Tls(*options_.credential));
    }
    queue_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    for (const auto& [name, service] : services_) {
      server_->GetHealthCheckService()->SetServingStatus(name, true);
    }
    for (const Method& method : methods) Await(method);
    DeliverTags(*queue_);
  }

  void Adopt(UniqueFd socket, Origin origin) {
    if (kind_ == kSecure) {
      grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
      connection.fd = socket.Release();
      return acceptor_->HandleNewConnection(&connection);
    }
    origins_.insert_or_assign(fmt::format("fd:{}", socket.get()), std::move(origin));
    grpc::AddInsecureChannelFromFd(server_.get(), socket.Release());
  }

 private:
  struct Method {
    ByteService* service;
    int index;
    const Handler* handler;
    std::string_view path;
  };

  void Await(const Method& method) {
    const auto stream = std::make_shared<ServerStream>();
    stream->Await(*method.service, method.index, *queue_, [this, method, stream] {
      Await(method);
      const Origin origin =
          kind_ == kSecure ? Origin{HostOf(stream->peer()), {}, true} : origins_[stream->peer()];
      const Claim claim = stream->claim();
      Result<Caller> caller = options_.admit(method.path, origin, claim);
      // It has come to be trusted since it connected, as a node's machine does.
      if (caller.ok() && kind_ == kRefused) caller = Status(Code::kUnavailable, "Connect again");
      if (caller.ok()) return (*method.handler)(origin, *caller, stream);
      AuditEntry{"grpc", NameOf(method.path), {claim.user, {}, origin.address, claim.proxy}}
          .WriteIfRefused(caller.status());
      stream->Finish(caller.status());
    });
  }

  const Options& options_;
  const Kind kind_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::map<std::string, ByteService> services_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  // By gRPC's name for the connection, which is its descriptor's number. A call keeps that open,
  // so it cannot be taken for a later connection's.
  std::map<std::string, Origin> origins_;
};

void GrpcServer::ServeStream(std::string_view path, Handler handler) {
  handlers_[std::string(path)] = std::move(handler);
}

void GrpcServer::ServeBytes(
    std::string_view path,
    std::function<Task(const Caller&, std::string_view, const Stream&)> handler) {
  ServeStream(path, [handler = std::move(handler)](const Origin&, const Caller& caller,
                                                   const Stream& stream) {
    const auto on_end = std::make_shared<std::optional<Task>>();  // Set by the first request.
    stream->Listen(
        [&handler, caller, stream, on_end](std::string_view bytes) {
          if (!*on_end) *on_end = handler(caller, bytes, stream);
        },
        [on_end](const Status&) {
          if (Task task = std::exchange(*on_end, std::nullopt).value_or(nullptr)) task();
        });
  });
}

Reply GrpcServer::UnaryReply(const Stream& stream) {
  return Reply([stream](const Message* response, const Status& failure) {
    if (response != nullptr) stream->Write(*response);
    stream->Finish(failure);
  });
}

// The first byte tells TLS from HTTP/2.
void GrpcServer::Accept(UniqueFd socket) {
  struct Newcomer {
    std::optional<WatchedFd> socket;
    Timer patience;
  };
  const auto newcomer = std::make_shared<Newcomer>();
  newcomer->patience.After(kFirstByteTimeout, [newcomer] { newcomer->socket.reset(); });
  newcomer->socket.emplace(std::move(socket)).WhenReadable([this, newcomer] {
    newcomer->patience.Cancel();
    Route(std::move(*newcomer->socket).Release());
  });
}

void GrpcServer::Route(UniqueFd socket) {
  char first = 0;
  if (recv(socket.get(), &first, 1, MSG_PEEK) != 1) return;
  Origin origin = Origin::Of(socket.get());
  Kind kind = kSecure;
  if (first != kTlsHandshake) {
    kind = options_.screen(origin).ok() ? kAdmitted : kRefused;
  } else if (!options_.credential) {
    return AuditEntry{"grpc", "connect", {.address = origin.address}}.Write(
        {Code::kDenied, "It speaks TLS, but this ResourceManager has no credential"});
  }
  Backend*& backend = backends_[kind];
  if (backend == nullptr) backend = new Backend(*this, kind);
  backend->Adopt(std::move(socket), std::move(origin));
}

}  // namespace heddle::rpc

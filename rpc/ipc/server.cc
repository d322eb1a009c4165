#include "rpc/ipc/server.h"

#include <algorithm>

#include <glog/logging.h>

#include "common/text.h"
#include "rpc/net/connection.h"

namespace heddle::rpc {
namespace {

constexpr std::chrono::seconds kHandshakeTimeout{60};

// Past either of these, a client's further calls wait in its own socket.
constexpr int kMaxCallsInFlight = 64;
constexpr size_t kMaxUnsentBytes = 1 << 20;

constexpr size_t kMaxQuotedBytes = 200;

}  // namespace

class IpcServer::Client : public Connection {
 public:
  Client(IpcServer& server, UniqueFd socket, IpcSession::Options options)
      : Connection(std::move(socket), EventLoop::Main()),
        server_(server),
        session_(std::move(options)) {
    SetTimeout(kHandshakeTimeout);
  }

 private:
  void OnData(std::string_view bytes) override {
    session_.Receive(bytes);
    Pump();
  }

  void Pump() {
    if (pumping_ || failed_) return;
    if (server_.holds_) {
      SetReading(false);
      server_.after_hold_.emplace_back([this, alive = shared_from_this()] { Pump(); });
      return;
    }
    pumping_ = true;
    while (HasRoom() && DispatchNext()) {
    }
    pumping_ = false;
    if (failed_) return Close();
    SetReading(HasRoom());
    if (queued_bytes() > kMaxUnsentBytes) WhenDrained([this] { Pump(); });
  }

  bool HasRoom() const {
    return in_flight_ < kMaxCallsInFlight && queued_bytes() <= kMaxUnsentBytes;
  }

  bool DispatchNext() {
    const Result<std::optional<IpcCall>> next = session_.Next();
    if (session_.authenticated() && !std::exchange(authenticated_, true)) SetTimeout(std::nullopt);
    Write(session_.TakeOutput());
    if (!next.ok()) {
      Report(next.status());
      failed_ = true;
      return false;
    }
    const std::optional<IpcCall>& call = *next;
    if (!call) return false;
    ++in_flight_;
    server_.Dispatch(session_.caller(), *call, MakeReply(call->tag));
    return true;
  }

  void Report(const Status& failure) const {
    const std::string& port = server_.options_.listen.key;
    if (failure.code() == Code::kDenied || failure.code() == Code::kInvalidToken) {
      const Caller& claimed = session_.caller();
      AuditEntry{"ipc", "connect", {claimed.user, {}, peer(), claimed.proxy}, port}.Write(failure);
    } else if (failure.code() != Code::kStandby) {
      LOG(WARNING) << port << ": closing a connection: " << failure.message();
    }
  }

  Reply MakeReply(const IpcTag& tag) {
    return Reply(
        [this, alive = shared_from_this(), tag](const Message* response, const Status& failure) {
          Write(EncodeIpcReply(tag, response, failure));
          --in_flight_;
          Pump();
        });
  }

  IpcServer& server_;
  IpcSession session_;
  int in_flight_ = 0;
  bool authenticated_ = false;
  bool pumping_ = false;  // A handler may reply before it returns.
  bool failed_ = false;
};

Result<int> IpcServer::Listen() {
  ASSIGN_OR_RETURN(listener_,
                   Listener::Bind(options_.listen, std::bind_front(&IpcServer::Accept, this)));
  return listener_->port();
}

void IpcServer::Hold(bool holds) {
  holds_ = holds;
  if (holds) return;
  for (Task& task : std::exchange(after_hold_, {})) task();
}

void IpcServer::Accept(UniqueFd socket) {
  IpcSession::Options options{.find_password = options_.find_password,
                              .max_frame_bytes = options_.max_call_bytes};
  if (!options_.find_password) {
    options.admit_user = std::bind_front(options_.admit, Origin::Of(socket.get()));
  }

  std::make_shared<Client>(*this, std::move(socket), std::move(options))->Start();
}

bool IpcServer::IsChange(const std::string& method) {
  return !method.starts_with("get") && !method.starts_with("check") &&
         !method.starts_with("monitor");
}

void IpcServer::Dispatch(const IpcCaller& caller, const IpcCall& call, Reply reply) const {
  if (std::ranges::count(options_.protocols, call.protocol) == 0) {
    return reply(Error(Code::kUnsupported, "This port ({}) serves {}, not {}", options_.listen.key,
                       options_.protocols[0], Truncate(call.protocol, kMaxQuotedBytes)));
  }
  const auto method = methods_.find(call.method);
  if (method == methods_.end()) {
    if (!excuse_.ok()) return reply(excuse_);
    return reply(Error(Code::kUnsupported, "Heddle does not serve {} of {}",
                       Truncate(call.method, kMaxQuotedBytes), call.protocol));
  }
  method->second(caller, call.request, std::move(reply));
}

}  // namespace heddle::rpc

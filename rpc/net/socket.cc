#include "rpc/net/socket.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cstring>

#include <glog/logging.h>

namespace heddle::rpc {
namespace {

constexpr timeval kConnectTimeout{.tv_sec = 5};
constexpr Duration kPauseWhenOutOfFiles{100};

struct Endpoint {
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }

  sockaddr_storage storage{};
  socklen_t size = 0;
};

// IPv4 comes first, as it does for a JVM, so that both mean the same by "localhost".
Result<Endpoint> Resolve(const Address& address) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  const int error =
      getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &list);
  if (error != 0) {
    return Error(Code::kUnavailable, "Cannot resolve {}: {}", address.host, gai_strerror(error));
  }
  const addrinfo* best = list;
  while (best != nullptr && best->ai_family != AF_INET) best = best->ai_next;
  if (best == nullptr) best = list;
  Endpoint endpoint{.size = best->ai_addrlen};
  std::memcpy(&endpoint.storage, best->ai_addr, best->ai_addrlen);
  freeaddrinfo(list);
  return endpoint;
}

void SwitchOn(const UniqueFd& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.get(), level, option, &on, sizeof(on));
}

// Accepted sockets inherit the options.
UniqueFd NewSocket(const Endpoint& endpoint) {
  UniqueFd fd(socket(endpoint.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  SwitchOn(fd, IPPROTO_TCP, TCP_NODELAY);
  SwitchOn(fd, SOL_SOCKET, SO_KEEPALIVE);
  return fd;
}

}  // namespace

Result<std::unique_ptr<Listener>> Listener::Bind(const ListenAddress& where, OnAccept on_accept,
                                                 EventLoop& loop) {
  const Result<Endpoint> endpoint = Resolve(where.address);
  if (!endpoint.ok()) return endpoint.status().In(where.key);
  UniqueFd socket = NewSocket(*endpoint);
  SwitchOn(socket, SOL_SOCKET, SO_REUSEADDR);
  if (bind(socket.get(), endpoint->get(), endpoint->size) != 0 ||
      listen(socket.get(), SOMAXCONN) != 0) {
    return ErrnoError("listen on " + where.address.ToString()).In(where.key);
  }
  return std::unique_ptr<Listener>(new Listener(std::move(socket), std::move(on_accept), loop));
}

Listener::Listener(UniqueFd socket, OnAccept on_accept, EventLoop& loop)
    : socket_(std::move(socket), loop), pause_(loop), on_accept_(std::move(on_accept)) {
  socket_.WhenReadable([this] { Accept(); });
}

int Listener::port() const {
  sockaddr_in6 address{};  // The port is at the same place in both families.
  socklen_t size = sizeof(address);
  getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

void Listener::Accept() {
  UniqueFd accepted(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (accepted.valid()) {
    on_accept_(std::move(accepted));
  } else if (errno == EMFILE || errno == ENFILE) {
    PLOG_EVERY_N(WARNING, 100) << "Cannot accept a connection";
    return pause_.After(kPauseWhenOutOfFiles, [this] { Accept(); });
  }
  socket_.WhenReadable([this] { Accept(); });
}

Result<UniqueFd> Connect(const Address& address) {
  ASSIGN_OR_RETURN(const Endpoint endpoint, Resolve(address));
  UniqueFd socket = NewSocket(endpoint);
  setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &kConnectTimeout, sizeof(kConnectTimeout));
  if (connect(socket.get(), endpoint.get(), endpoint.size) != 0) {
    if (errno == EINPROGRESS) errno = ETIMEDOUT;
    return Status(Code::kUnavailable, ErrnoError("connect to " + address.ToString()).message());
  }
  fcntl(socket.get(), F_SETFL, O_NONBLOCK);
  return socket;
}

}  // namespace heddle::rpc

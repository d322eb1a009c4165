#include "rpc/net/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <vector>

#include <glog/logging.h>

#include "common/text.h"

namespace heddle::rpc {
namespace {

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

// An IPv4 address has one form, whichever family of socket has seen it.
std::string NumberOf(const sockaddr* address, socklen_t size) {
  constexpr std::string_view kMapped = "::ffff:";
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  const std::string_view number = text.data();
  const bool is_mapped = number.starts_with(kMapped) && number.find('.') != std::string::npos;
  return std::string(number.substr(is_mapped ? kMapped.size() : 0));
}

void SwitchOn(const UniqueFd& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.get(), level, option, &on, sizeof(on));
}

// Accepted sockets inherit the options.
UniqueFd NewSocket(const Endpoint& endpoint) {
  UniqueFd fd(socket(endpoint.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  SwitchOn(fd, IPPROTO_TCP, TCP_NODELAY);
  SwitchOn(fd, SOL_SOCKET, SO_KEEPALIVE);
  return fd;
}

Result<UniqueFd> Listen(const Address& address) {
  ASSIGN_OR_RETURN(const Endpoint endpoint, Resolve(address));
  UniqueFd socket = NewSocket(endpoint);
  SwitchOn(socket, SOL_SOCKET, SO_REUSEADDR);
  if (bind(socket.get(), endpoint.get(), endpoint.size) != 0 ||
      listen(socket.get(), SOMAXCONN) != 0) {
    return ErrnoError("listen on " + address.ToString());
  }
  return socket;
}

// One connection that is being made.
struct Attempt {
  explicit Attempt(const Address& address) : address(address) {
    const Result<Endpoint> endpoint = Resolve(address);
    if (!endpoint.ok()) {
      failure = endpoint.status().message();
      return;
    }
    socket = NewSocket(*endpoint);
    if (connect(socket.get(), endpoint->get(), endpoint->size) != 0 && errno != EINPROGRESS) {
      Fail(errno);
    }
  }

  // Call it when poll() has news of the socket.
  bool HasSucceeded(bool must_answer) {
    char byte = 0;
    const ssize_t size = recv(socket.get(), &byte, 1, MSG_PEEK);
    if (size > 0) return true;
    if (size < 0 && errno == EAGAIN) {
      if (must_answer && std::exchange(awaited, POLLIN) == POLLOUT) Knock(socket.get());
      return !must_answer;
    }
    Fail(size == 0 ? ECONNRESET : errno);
    return false;
  }

  void Fail(int error) {
    socket = UniqueFd();
    was_refused = error == ECONNREFUSED;
    failure =
        SystemError({error, std::system_category()}, "connect to " + address.ToString()).message();
  }

  Address address;
  UniqueFd socket;  // Until it fails.
  std::string failure;
  bool was_refused = false;
  int16_t awaited = POLLOUT;
};

}  // namespace

Result<std::unique_ptr<Listener>> Listener::Bind(const ListenAddress& where, OnAccept on_accept,
                                                 EventLoop& loop) {
  const auto& [host, port] = where.address;
  Result<UniqueFd> socket = Listen({host, port == 0 ? where.earlier_port : port});
  if (!socket.ok() && port == 0) socket = Listen(where.address);
  RETURN_IF_ERROR(socket.status().In(where.key));
  return std::unique_ptr<Listener>(new Listener(std::move(*socket), std::move(on_accept), loop));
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

Result<Dialled> Connect(std::span<const Address> addresses, Duration timeout) {
  std::vector<Attempt> attempts(addresses.begin(), addresses.end());
  const auto is_pending = [](const Attempt& attempt) { return attempt.socket.valid(); };
  for (const Time deadline = Now() + timeout; std::ranges::any_of(attempts, is_pending);) {
    std::vector<pollfd> events(attempts.size());
    std::ranges::transform(attempts, events.begin(), [](const Attempt& attempt) {
      return pollfd{attempt.socket.get(), attempt.awaited};
    });
    const Duration left = std::max(deadline - Now(), Duration::zero());
    if (poll(events.data(), events.size(), static_cast<int>(left.count())) == 0) break;
    for (size_t i = 0; i < attempts.size(); ++i) {
      if (events[i].revents == 0 || !attempts[i].HasSucceeded(attempts.size() > 1)) continue;
      if (attempts.size() == 1) return Dialled{std::move(attempts[i].socket)};
      ASSIGN_OR_RETURN(Dialled fresh, Connect(addresses.subspan(i, 1), timeout));
      return Dialled{std::move(fresh.socket), i};
    }
  }
  std::vector<std::string> failures;
  for (Attempt& attempt : attempts) {
    if (is_pending(attempt)) attempt.Fail(ETIMEDOUT);
    failures.push_back(attempt.failure);
  }
  return Status(
      std::ranges::all_of(attempts, &Attempt::was_refused) ? Code::kAborted : Code::kUnavailable,
      Join(failures, ". "));
}

bool IsOwnHost(const std::string& host) { return Listen({host, 0}).ok(); }

void Knock(int socket_fd) { send(socket_fd, "P", 1, MSG_NOSIGNAL); }

Address PeerAddress(int socket_fd) {
  sockaddr_in6 address{};
  socklen_t size = sizeof(address);
  auto* const any = reinterpret_cast<sockaddr*>(&address);
  if (getpeername(socket_fd, any, &size) != 0) return {};
  return {NumberOf(any, size), ntohs(address.sin6_port)};
}

std::vector<std::string> AddressesOf(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  std::vector<std::string> numbers;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &list) != 0) return numbers;
  for (const addrinfo* each = list; each != nullptr; each = each->ai_next) {
    numbers.push_back(NumberOf(each->ai_addr, each->ai_addrlen));
  }
  freeaddrinfo(list);
  return numbers;
}

std::string HostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

std::string FullHostName() {
  std::string name = HostName();
  const addrinfo hints{.ai_flags = AI_CANONNAME};
  addrinfo* list = nullptr;
  if (getaddrinfo(name.c_str(), nullptr, &hints, &list) != 0) return name;
  // Many machines call their own name an alias of localhost.
  if (std::string_view(list->ai_canonname).starts_with(name + ".")) name = list->ai_canonname;
  freeaddrinfo(list);
  return name;
}

}  // namespace heddle::rpc

// TCP sockets. Each is non-blocking, closed on exec, and has Nagle's algorithm off.

#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/address.h"
#include "common/files.h"
#include "common/status.h"
#include "rpc/net/event_loop.h"

namespace heddle::rpc {

// Where a server should listen, and the key that said so, for messages.
struct ListenAddress {
  Address address;
  std::string key;
  int earlier_port = 0;  // If any port will do, this one is tried first.
};

// Accepts connections until it is destroyed.
class Listener {
 public:
  using OnAccept = absl::AnyInvocable<void(UniqueFd)>;

  static Result<std::unique_ptr<Listener>> Bind(const ListenAddress& where, OnAccept on_accept,
                                                EventLoop& loop = EventLoop::Main());

  // The one that it got, if it asked for port 0.
  int port() const;

 private:
  Listener(UniqueFd socket, OnAccept on_accept, EventLoop& loop);
  void Accept();

  WatchedFd socket_;
  Timer pause_;
  OnAccept on_accept_;
};

struct Dialled {
  UniqueFd socket;
  size_t index = 0;  // Of its address.
};

// Blocks for `timeout` at most, besides looking up names. It fails with kAborted if every host said
// that nothing listens, and otherwise with kUnavailable.
//
// Of several addresses it takes the first whose server answers Knock(): the kernel accepts for a
// paused process too.
Result<Dialled> Connect(std::span<const Address> addresses, Duration timeout);

// Whether a server could listen there, which is so only of this machine's own addresses.
bool IsOwnHost(const std::string& host);

// Sends the first byte of HTTP/2, to which a gRPC port replies. The socket is of no other use then.
void Knock(int socket_fd);

// In numbers. It is blank if the connection has broken.
Address PeerAddress(int socket_fd);
// All of a host's addresses, in that same form. It blocks.
std::vector<std::string> AddressesOf(const std::string& host);

// As the kernel has it.
std::string HostName();
// With its domain, if the resolver knows one.
std::string FullHostName();

}  // namespace heddle::rpc

// TCP sockets. Each is non-blocking, closed on exec, and has Nagle's algorithm off.

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "common/address.h"
#include "common/files.h"
#include "common/status.h"
#include "rpc/net/event_loop.h"

namespace heddle::rpc {

// Where a server should listen, and the key that said so, for messages.
struct ListenAddress {
  Address address;
  std::string_view key;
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

// Blocks for a few seconds at most.
Result<UniqueFd> Connect(const Address& address);

}  // namespace heddle::rpc

#pragma once

#include <string>
#include <string_view>

#include "common/status.h"

namespace heddle {

// A host, by name or number, and a port.
struct Address {
  static constexpr int kMaxPort = 65535;
  // Reads "host:port" or "[::1]:port". A lone host takes `default_port`, if that is not negative.
  static Result<Address> Parse(std::string_view text, int default_port = -1);

  std::string ToString() const;
  // By its text alone.
  bool IsLoopback() const {
    return host == "localhost" || host == "::1" || host.starts_with("127.");
  }
  auto operator<=>(const Address&) const = default;

  template <typename H>
  friend H AbslHashValue(H hash, const Address& address) {
    return H::combine(std::move(hash), address.host, address.port);
  }

  std::string host;
  int port = 0;
};

}  // namespace heddle

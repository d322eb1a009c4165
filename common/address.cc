#include "common/address.h"

#include "common/text.h"

namespace heddle {

Result<Address> Address::Parse(std::string_view text, int default_port) {
  std::string_view host = Trim(text);
  int64_t port = default_port;
  if (const size_t colon = host.rfind(':'); colon != std::string::npos && !host.ends_with(']')) {
    port = ParseInt(host.substr(colon + 1)).value_or(-1);
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || host.find_first_of("/ ${") != std::string::npos || port < 0 ||
      port > kMaxPort) {
    return Error(Code::kInvalid, "'{}' is not host:port, with a port from 0 to 65535", Trim(text));
  }
  return Address{std::string(host), static_cast<int>(port)};
}

std::string Address::ToString() const {
  const bool ipv6 = host.find(':') != std::string::npos;
  return ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace heddle

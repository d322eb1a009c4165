#include "rpc/security/host_list.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "common/text.h"
#include "rpc/net/socket.h"

namespace heddle::rpc {
namespace {

// Empty unless it is an address.
std::string BitsOf(const std::string& address) {
  std::array<uint8_t, sizeof(in6_addr)> bytes{};
  const bool is_v6 = address.find(':') != std::string::npos;
  if (inet_pton(is_v6 ? AF_INET6 : AF_INET, address.c_str(), bytes.data()) != 1) return "";
  return fmt::format("{}{:08b}", is_v6 ? 6 : 4,
                     fmt::join(std::span(bytes).first(is_v6 ? bytes.size() : sizeof(in_addr)), ""));
}

}  // namespace

bool HostList::Add(const std::string& number) {
  const size_t slash = number.find('/');
  const std::string bits = BitsOf(number.substr(0, slash));
  const int64_t length = slash == std::string::npos
                             ? std::ssize(bits) - 1
                             : ParseInt(number.substr(slash + 1)).value_or(-1);
  if (length < 0 || length >= std::ssize(bits)) return false;
  prefixes_.push_back(bits.substr(0, 1 + length));
  return true;
}

Result<HostList> HostList::Parse(std::span<const std::string> entries) {
  HostList list;
  for (const std::string& entry : entries) {
    if (entry == "*") {
      list.prefixes_.emplace_back();
    } else if (!list.Add(entry)) {
      if (entry.find_first_of("/:* \t\n") != std::string::npos) {
        return Error(Code::kInvalid,
                     "'{}' is not a host, an address or a range such as 10.1.0.0/16", entry);
      }
      list.names_.push_back(entry);
    }
  }
  return list;
}

std::vector<std::string> HostList::Resolve() {
  std::vector<std::string> unknown;
  for (const std::string& name : std::exchange(names_, {})) {
    const std::vector<std::string> addresses = AddressesOf(name);
    for (const std::string& address : addresses) Add(address);
    if (addresses.empty()) unknown.push_back(name);
  }
  return unknown;
}

bool HostList::Contains(const std::string& address) const {
  const std::string bits = BitsOf(address);
  return !bits.empty() && std::ranges::any_of(prefixes_, [&](const std::string& prefix) {
    return bits.starts_with(prefix);
  });
}

}  // namespace heddle::rpc

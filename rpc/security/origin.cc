
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cstring>

#include "common/files.h"
#include "rpc/net/socket.h"
#include "rpc/security/caller.h"

namespace heddle::rpc {
namespace {

// Fills in one end of a socket's id, and returns its family, or -1.
int ReadEnd(decltype(getsockname) get_name, int socket_fd, __be32* address, __be16& port) {
  union {
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
  } end{};
  socklen_t size = sizeof(end);
  if (get_name(socket_fd, &end.any, &size) != 0) return -1;
  port = end.v4.sin_port;
  if (end.any.sa_family == AF_INET) {
    std::memcpy(address, &end.v4.sin_addr, sizeof(in_addr));
  } else {
    std::memcpy(address, &end.v6.sin6_addr, sizeof(in6_addr));
  }
  return end.any.sa_family;
}

std::optional<uid_t> PeerOwner(int socket_fd) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 query;
  } request{{.nlmsg_len = sizeof(request),
             .nlmsg_type = SOCK_DIAG_BY_FAMILY,
             .nlmsg_flags = NLM_F_REQUEST},
            {.sdiag_protocol = IPPROTO_TCP,
             .id = {.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  // The socket wanted is the mirror image of ours.
  inet_diag_sockid& id = request.query.id;
  const int family = ReadEnd(getpeername, socket_fd, id.idiag_src, id.idiag_sport);
  if (family < 0 || ReadEnd(getsockname, socket_fd, id.idiag_dst, id.idiag_dport) < 0) {
    return std::nullopt;
  }
  request.query.sdiag_family = family;

  struct {
    nlmsghdr header;
    inet_diag_msg found;
  } response{};
  const UniqueFd kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (!kernel.valid() || send(kernel.get(), &request, sizeof(request), 0) < 0 ||
      recv(kernel.get(), &response, sizeof(response), 0) < 0) {
    return std::nullopt;
  }
  // Failing an exact match, the kernel offers a listener on that port. And a socket that its owner
  // has closed has no inode, and may read as root's.
  if (response.header.nlmsg_type != SOCK_DIAG_BY_FAMILY ||
      response.found.idiag_state == TCP_LISTEN || response.found.idiag_inode == 0) {
    return std::nullopt;
  }
  return response.found.idiag_uid;
}

}  // namespace

Origin Origin::Of(int socket_fd) {
  Origin origin{PeerAddress(socket_fd).host, PeerOwner(socket_fd)};
  // An account could close its socket early, to pass for a host that is trusted.
  if (!origin.owner && !origin.address.empty() && IsOwnHost(origin.address)) origin.address.clear();
  return origin;
}

}  // namespace heddle::rpc

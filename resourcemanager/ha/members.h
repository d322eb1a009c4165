#pragma once

#include <string>
#include <vector>

#include "common/settings_reader.h"
#include "rpc/net/socket.h"

namespace heddle::resourcemanager {

// One of a site's ResourceManagers, with the addresses at which others reach it.
struct Member {
  rpc::ListenAddress ListenAt(rpc::ListenAddress address) const;

  std::string id;  // Blank without HA.
  std::string bind_host;
  rpc::ListenAddress client;
  rpc::ListenAddress master;
  rpc::ListenAddress admin;
  rpc::ListenAddress grpc;
  rpc::ListenAddress web;
};

struct Members {
  static Members Read(SettingsReader& reader);

  // The index of this process's own. It may look up names.
  Result<size_t> FindSelf() const;

  bool is_ha() const { return all.size() > 1; }

  std::vector<Member> all;  // In the order in which clients try them.
  std::string own_id;       // If the site says.
  bool fails_over = true;   // By itself.
};

}  // namespace heddle::resourcemanager

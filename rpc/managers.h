// Where a site's ResourceManagers are.

#pragma once

#include <string>
#include <vector>

#include "common/key.h"
#include "common/settings_reader.h"
#include "rpc/net/socket.h"

namespace heddle::rpc {

// In the order in which clients try them. Without HA there is one, which is blank.
std::vector<std::string> ReadManagerIds(SettingsReader& reader);

// Where others reach one service of one of them.
ListenAddress ReadManagerAddress(SettingsReader& reader, const AddressKey& service,
                                 const std::string& id);

// Where each would serve gRPC. Only the active one listens there.
std::vector<Address> ReadGrpcAddresses(SettingsReader& reader);

}  // namespace heddle::rpc

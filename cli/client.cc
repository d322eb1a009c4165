#include "cli/client.h"

#include "common/keys.h"
#include "rpc/daemon.h"

namespace heddle::cli {

Result<Client> Client::Connect(const Config& config) {
  SettingsReader reader(config);
  const Address address = rpc::ReadManagerAddress(reader);
  RETURN_IF_ERROR(reader.status());
  Result<UniqueFd> socket = rpc::Connect(address);
  if (socket.ok()) return Client(std::move(*socket));
  const Config::Entry* entry = config.Find(keys::kGrpcAddress.name);
  return Error(Code::kUnavailable,
               "{}\nThat is {} ({}).\nStart a cluster with `heddle local`, or name one with --conf "
               "or $HADOOP_CONF_DIR.",
               socket.status().message(), keys::kGrpcAddress.name,
               entry == nullptr ? "by default" : entry->origin);
}

}  // namespace heddle::cli

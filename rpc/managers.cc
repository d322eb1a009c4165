#include "rpc/managers.h"

#include <set>

#include "common/keys.h"

namespace heddle::rpc {

std::vector<std::string> ReadManagerIds(SettingsReader& reader) {
  if (!reader.Get(keys::kHaEnabled)) return {""};
  std::vector<std::string> ids = reader.Get(keys::kManagerIds);
  if (ids.size() > 1 && std::set(ids.begin(), ids.end()).size() == ids.size()) return ids;
  reader.Reject(keys::kManagerIds.name, "HA needs two or more ids, each named once");
  return {""};
}

ListenAddress ReadManagerAddress(SettingsReader& reader, const AddressKey& service,
                                 const std::string& id) {
  if (id.empty()) return {reader.Get(service), std::string(service.name)};
  const std::string own_key = fmt::format("{}.{}", service.name, id);
  const std::string host_key = fmt::format("{}.{}", keys::kManagerHost.name, id);
  const std::optional<std::string> own = reader.Find(own_key);
  const std::optional<std::string> host = reader.Find(host_key);
  if (own) return {reader.Check(own_key, service.Parse(*own)), own_key};
  if (host) return {reader.Check(host_key, service.Parse(*host)), own_key};
  reader.Reject(keys::kManagerIds.name, fmt::format("{} needs {} or {}", id, host_key, own_key));
  return {};
}

std::vector<Address> ReadGrpcAddresses(SettingsReader& reader) {
  std::vector<Address> addresses;
  for (const std::string& id : ReadManagerIds(reader)) {
    addresses.push_back(ReadManagerAddress(reader, keys::kGrpcAddress, id).address);
  }
  return addresses;
}

}  // namespace heddle::rpc

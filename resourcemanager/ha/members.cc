#include "resourcemanager/ha/members.h"

#include <algorithm>

#include "common/keys.h"
#include "rpc/managers.h"

namespace heddle::resourcemanager {

rpc::ListenAddress Member::ListenAt(rpc::ListenAddress address) const {
  if (!bind_host.empty()) address.address.host = bind_host;
  return address;
}

Members Members::Read(SettingsReader& reader) {
  Members members;
  for (const std::string& id : rpc::ReadManagerIds(reader)) {
    const auto read = [&](const AddressKey& key) {
      return rpc::ReadManagerAddress(reader, key, id);
    };
    members.all.push_back({id,
                           reader.Find(fmt::format("{}.{}", keys::kManagerBindHost.name, id))
                               .value_or(reader.Get(keys::kManagerBindHost)),
                           read(keys::kClientAddress), read(keys::kMasterAddress),
                           read(keys::kAdminAddress), read(keys::kGrpcAddress),
                           read(keys::kWebAddress)});
  }
  if (!members.is_ha()) return members;
  members.fails_over = reader.Get(keys::kAutomaticFailover);
  members.own_id = reader.Get(keys::kManagerId);
  if (!members.own_id.empty() &&
      std::ranges::count(members.all, members.own_id, &Member::id) == 0) {
    reader.Reject(keys::kManagerId.name,
                  fmt::format("{} does not have it", keys::kManagerIds.name));
  }
  return members;
}

Result<size_t> Members::FindSelf() const {
  const auto is_self = [this](const Member& member) {
    return is_ha() && own_id.empty() ? rpc::IsOwnHost(member.client.address.host)
                                     : member.id == own_id;
  };
  const auto count = std::ranges::count_if(all, is_self);
  if (count == 1) return static_cast<size_t>(std::ranges::find_if(all, is_self) - all.begin());
  return Error(Code::kInvalid, "{} of {} are on this machine. Say which this is, as with -D {}={}",
               count, keys::kManagerIds.name, keys::kManagerId.name, all[0].id);
}

}  // namespace heddle::resourcemanager

#include "resourcemanager/access/rules.h"

#include <glog/logging.h>

#include "common/keys.h"
#include "common/text.h"
#include "rpc/managers.h"

namespace heddle::resourcemanager {
namespace {

using scheduler::AccessList;

rpc::HostList ReadHosts(SettingsReader& reader, std::string_view key, const std::string& text) {
  return reader.Check(key, rpc::HostList::Parse(Split(text, ',')));
}

std::map<std::string, AccessRules::Proxy> ReadProxies(SettingsReader& reader) {
  constexpr std::string_view kStart = "hadoop.proxyuser.";
  std::map<std::string, AccessRules::Proxy> proxies;
  for (const auto& [key, entry] : reader.config().entries()) {
    if (!key.starts_with(kStart) || !key.ends_with(".hosts")) continue;
    const std::string user = key.substr(kStart.size(), key.rfind('.') - kStart.size());
    const auto read = [&](const TextKey& part) {
      return Join(Split(reader.GetIfSet(part, user).value_or(""), ','), ",");
    };
    proxies[user] = {ReadHosts(reader, key, read(keys::kProxyHosts)),
                     AccessList(read(keys::kProxyUsers) + " " + read(keys::kProxyGroups))};
  }
  return proxies;
}

AccessRules::ServiceList ReadService(SettingsReader& policy, std::string_view protocol) {
  const auto read = [&](std::string_view ending, const char* otherwise) {
    const auto own = policy.FindUntrimmed(fmt::format("security.{}.protocol.{}", protocol, ending));
    const auto usual =
        policy.FindUntrimmed(fmt::format("security.service.authorization.default.{}", ending));
    return own.value_or(usual.value_or(otherwise));
  };
  const std::string key = fmt::format("security.{}.protocol", protocol);
  return {key, AccessList(read("acl", "*")), AccessList(read("acl.blocked", "")),
          ReadHosts(policy, key + ".hosts", read("hosts", "*")),
          ReadHosts(policy, key + ".hosts.blocked", read("hosts.blocked", ""))};
}

}  // namespace

AccessRules AccessRules::Read(SettingsReader& reader) {
  AccessRules rules{.accounts = rpc::AccessPolicy::Read(reader),
                    .groups = Groups::Read(reader),
                    .proxies = ReadProxies(reader)};
  std::vector<std::string> hosts = reader.Get(keys::kAllowedHosts);
  for (const Address& manager : rpc::ReadGrpcAddresses(reader)) {
    if (!rules.accounts.credential_file().empty()) hosts.push_back(manager.host);
  }
  rules.hosts = reader.Check(keys::kAllowedHosts.name, rpc::HostList::Parse(hosts));
  if (!reader.Get(keys::kServiceAcls)) return rules;
  SettingsReader policy(Config::LoadDespiteFaults(
      reader.config().folder(),
      std::to_array<std::string_view>({"core-site.xml", "hadoop-policy.xml"})));
  rules.services = {{Service::kClient, ReadService(policy, "applicationclient")},
                    {Service::kAdmin, ReadService(policy, "resourcemanager-administration")}};
  for (const std::string& error : policy.errors()) reader.AddError(error);
  return rules;
}

void AccessRules::Resolve() {
  std::vector<rpc::HostList*> lists = {&hosts};
  for (auto& [user, proxy] : proxies) lists.push_back(&proxy.hosts);
  for (auto& [service, list] : services)
    lists.insert(lists.end(), {&list.hosts, &list.blocked_hosts});
  for (rpc::HostList* list : lists) {
    for (const std::string& name : list->Resolve()) {
      LOG(WARNING) << "The host " << name << " cannot be resolved. It is left out until a refresh";
    }
  }
}

}  // namespace heddle::resourcemanager

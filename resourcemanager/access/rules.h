#pragma once

#include <map>
#include <string>

#include "common/settings_reader.h"
#include "resourcemanager/access/groups.h"
#include "rpc/security/access_policy.h"
#include "rpc/security/host_list.h"
#include "scheduler/queues/access_list.h"

namespace heddle::resourcemanager {

// What the site says of who may call, and as whom. What they may then do is the core's affair.
struct AccessRules {
  enum class Service { kClient, kAdmin };

  struct Proxy {
    rpc::HostList hosts;
    scheduler::AccessList clients;
  };

  // From hadoop-policy.xml.
  struct ServiceList {
    std::string key;
    scheduler::AccessList allowed;
    scheduler::AccessList blocked;
    rpc::HostList hosts;
    rpc::HostList blocked_hosts;
  };

  // It looks up no host.
  static AccessRules Read(SettingsReader& reader);
  // Looks them all up, which blocks, and logs those that it does not find.
  void Resolve();

  rpc::AccessPolicy accounts;
  rpc::HostList hosts;  // Those that the site lists, and those of its ResourceManagers.
  Groups groups;
  std::map<std::string, Proxy> proxies;
  std::map<Service, ServiceList> services;  // Empty unless they are in force.
};

}  // namespace heddle::resourcemanager

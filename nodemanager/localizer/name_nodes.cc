#include "nodemanager/localizer/name_nodes.h"

#include <algorithm>

#include "common/address.h"
#include "common/audit/names.h"
#include "common/text.h"

namespace heddle::nodemanager {
namespace {

constexpr std::string_view kRpcKey = "dfs.namenode.rpc-address";
constexpr int kRpcPort = 8020;
constexpr int kHttpPort = 9870;
constexpr int kHttpsPort = 9871;

}  // namespace

std::string NameNodes::Value(const std::string& key) const { return audit::Value(config_, key); }

// A NameNode's keys end in its name service and its id, if it has those.
std::vector<std::string> NameNodes::KeySuffixes(const std::string& authority) const {
  // MapReduce puts the default port after a name service.
  const std::string service = authority.substr(0, authority.find(':'));
  std::vector<std::string> suffixes;
  for (const std::string& id : Split(Value("dfs.ha.namenodes." + service), ',')) {
    suffixes.push_back(fmt::format(".{}.{}", service, id));
  }
  if (!suffixes.empty()) return suffixes;
  if (config_.Find(fmt::format("{}.{}", kRpcKey, service)) != nullptr) return {"." + service};
  const Result<Address> wanted = Address::Parse(authority, kRpcPort);
  for (const auto& [key, entry] : config_.entries()) {
    if (!wanted.ok() || !key.starts_with(kRpcKey)) continue;
    const Result<Address> address = Address::Parse(Value(key), kRpcPort);
    if (address.ok() && *address == *wanted) return {key.substr(kRpcKey.size())};
  }
  return {};
}

Resource NameNodes::Qualify(Resource resource) const {
  const std::string usual = Value("fs.defaultFS");
  const size_t end = usual.find("://");
  if (end == std::string::npos) return resource;
  const std::string scheme = ToLower(usual.substr(0, end));
  if (resource.scheme.empty()) resource.scheme = scheme;
  if (resource.scheme == scheme && resource.Authority().empty()) {
    resource.host = usual.substr(end + 3, usual.find('/', end + 3) - end - 3);  // With its port.
  }
  return resource;
}

Result<std::vector<std::string>> NameNodes::Of(const Resource& resource) const {
  const std::string authority = resource.Authority();
  if (authority.empty())
    return Status(Code::kInvalid, "It names no NameNode, and nor does fs.defaultFS");
  const bool is_rpc = resource.scheme == "hdfs";
  const bool is_secure =
      is_rpc ? Value("dfs.http.policy") == "HTTPS_ONLY" : resource.scheme == "swebhdfs";
  const std::string web_key =
      is_secure ? "dfs.namenode.https-address" : "dfs.namenode.http-address";
  const int web_port = is_secure ? kHttpsPort : kHttpPort;

  std::vector<std::string> suffixes = KeySuffixes(authority);
  const bool is_described = !suffixes.empty();
  if (!is_described) suffixes.emplace_back();
  std::vector<std::string> urls;
  for (const std::string& suffix : suffixes) {
    const std::string named =
        is_described ? Value(fmt::format("{}{}", kRpcKey, suffix)) : authority;
    ASSIGN_OR_RETURN(Address address, Address::Parse(named, web_port));
    if (is_described || is_rpc) {
      const std::string own = Value(web_key + suffix);
      const Result<Address> web = Address::Parse(own.empty() ? Value(web_key) : own, web_port);
      address.port = web.ok() ? web->port : web_port;
      // A key with no suffix may speak of another NameNode, or of where one listens.
      if (web.ok() && is_described && !own.empty() && web->host != "0.0.0.0")
        address.host = web->host;
    }
    urls.push_back(fmt::format("{}://{}", is_secure ? "https" : "http", address));
  }
  return urls;
}

}  // namespace heddle::nodemanager

#include "resourcemanager/zoo/settings.h"

#include <fcntl.h>

#include "common/keys.h"
#include "common/text.h"

namespace heddle::resourcemanager {
namespace {

constexpr int kDefaultPort = 2181;
constexpr int64_t kMinWriteBytes = 128 << 10;
constexpr size_t kMaxFileBytes = 64 << 10;
constexpr std::string_view kRights = "rwcda";  // From the lowest bit.

// The items of a list, which "@FILE" has elsewhere.
Result<std::vector<std::string>> ReadItems(const std::string& text) {
  if (!text.starts_with('@')) return Split(text, ',');
  ASSIGN_OR_RETURN(const UniqueFd file, Open(Trim(text.substr(1)), O_RDONLY));
  ASSIGN_OR_RETURN(const std::string content, ReadAt(file, 0, kMaxFileBytes));
  return Split(content.starts_with("\uFEFF") ? content.substr(3) : content, ',');
}

Result<std::vector<ZooSettings::Grant>> ParseAcl(const std::string& text) {
  ASSIGN_OR_RETURN(const std::vector<std::string> items, ReadItems(text));
  std::vector<ZooSettings::Grant> acl;
  for (const std::string& item : items) {
    const size_t first = item.find(':');
    const size_t last = item.rfind(':');
    if (first == last || item.find_first_not_of(kRights, last + 1) != std::string::npos) {
      return Error(Code::kInvalid, "each item must be scheme:id:rights, with rights from {}",
                   kRights);
    }
    acl.push_back({item.substr(0, first), item.substr(first + 1, last - first - 1)});
    for (const char right : item.substr(last + 1)) acl.back().rights |= 1 << kRights.find(right);
  }
  return acl;
}

Result<std::vector<ZooSettings::Credential>> ParseCredentials(const std::string& text) {
  ASSIGN_OR_RETURN(const std::vector<std::string> items, ReadItems(text));
  std::vector<ZooSettings::Credential> credentials;
  for (const std::string& item : items) {
    const size_t colon = item.find(':');
    if (colon == std::string::npos)
      return Status(Code::kInvalid, "each item must be scheme:secret");
    credentials.push_back({item.substr(0, colon), item.substr(colon + 1)});
  }
  return credentials;
}

}  // namespace

ZooSettings ZooSettings::Read(SettingsReader& reader) {
  ZooSettings settings{.timeout = reader.Get(keys::kZooTimeout),
                       .acl = reader.Check(keys::kZooAcl.name, ParseAcl(reader.Get(keys::kZooAcl))),
                       .credentials = reader.Check(keys::kZooAuth.name,
                                                   ParseCredentials(reader.Get(keys::kZooAuth))),
                       .max_write_bytes = static_cast<size_t>(reader.Get(keys::kZooRecordSize))};
  if (settings.max_write_bytes < kMinWriteBytes) {
    reader.Reject(keys::kZooRecordSize.name, fmt::format("it must be at least {}", kMinWriteBytes));
  }

  std::vector<std::string> servers = reader.Get(keys::kZooAddress);
  if (servers.empty()) reader.Reject(keys::kZooAddress.name, "HA and ZKRMStateStore need this");
  std::string path;  // The list may end in one, which all others are beneath.
  for (std::string& server : servers) {
    const size_t slash = std::min(server.find('/'), server.size());
    path = server.substr(slash);
    server =
        reader.Check(keys::kZooAddress.name, Address::Parse(server.substr(0, slash), kDefaultPort))
            .ToString();
  }
  settings.servers = Join(servers, ",");
  settings.root =
      "/" + Join(Split(fmt::format("{}/{}/heddle", path, reader.Get(keys::kZooParent)), '/'), "/");

  if (settings.acl.empty()) {
    settings.acl = *ParseAcl(settings.credentials.empty() ? "world:anyone:rwcda" : "auth::rwcda");
  }
  for (const Grant& grant : settings.acl) {
    if (grant.scheme != "world") continue;
    reader.Warn(keys::kZooAcl.name,
                fmt::format("whoever reaches ZooKeeper can get at the cluster's keys. Set {} to "
                            "digest:NAME:PASSWORD on each ResourceManager, and leave this unset",
                            keys::kZooAuth.name));
  }
  return settings;
}

}  // namespace heddle::resourcemanager

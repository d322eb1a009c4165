#include "resourcemanager/zoo/settings.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "common/keys.h"
#include "common/text.h"
#include "rpc/security/crypto.h"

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

  if (std::ranges::count(settings.acl, "world", &Grant::scheme) > 0) {
    reader.Warn(keys::kZooAcl.name,
                "whoever reaches ZooKeeper can get at the cluster's keys. It is safer left unset");
  }
  settings.acl_above_root = settings.acl;
  if (settings.acl.empty()) {
    settings.acl = *ParseAcl("auth::rwcda");
    settings.acl_above_root = *ParseAcl("world:anyone:rwcda");
    if (settings.credentials.empty())
      settings.own_password = DefaultStateFolder() / "zookeeper-auth";
  }
  return settings;
}

Result<ZooSettings> ZooSettings::WithOwnPassword() const {
  ZooSettings settings = *this;
  if (own_password.empty()) return settings;
  RETURN_IF_ERROR(MakePasswordFile(own_password));
  const auto read = ParseCredentials("@" + own_password.string());
  RETURN_IF_ERROR(read.status().In(own_password.string()));
  settings.credentials = *read;
  return settings;
}

Status MakePasswordFile(const fs::path& path) {
  std::error_code error;
  if (fs::exists(path, error)) return {};
  RETURN_IF_ERROR(MakeTrustedFolder(path.parent_path()));
  // Two may start at once, and the loss of the file would lock both out.
  const fs::path draft = fmt::format("{}.{}", path.string(), getpid());
  ASSIGN_OR_RETURN(const UniqueFd file, Open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_SYNC));
  RETURN_IF_ERROR(WriteAll(file.get(), "digest:heddle:" + rpc::ToBase64(rpc::RandomBytes(18))));
  const bool is_there = link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST;
  Status status = is_there ? Status() : ErrnoError("make " + path.string());
  fs::remove(draft, error);
  fsync(file.get());
  return status;
}

}  // namespace heddle::resourcemanager

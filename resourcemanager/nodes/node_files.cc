#include "resourcemanager/nodes/node_files.h"

#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "common/keys.h"
#include "common/text.h"
#include "common/xml.h"

namespace heddle::resourcemanager {
namespace {

using Hosts = std::map<std::string, std::optional<Duration>>;

// <hosts><host><name>a,b</name><timeout>60</timeout></host></hosts>
Result<Hosts> ReadXmlHosts(const fs::path& path) {
  ASSIGN_OR_RETURN(const XmlElement root, ReadXmlFile(path));
  Hosts hosts;
  for (const XmlElement& host : root.children) {
    const auto name = std::ranges::find(host.children, "name", &XmlElement::name);
    const auto timeout = std::ranges::find(host.children, "timeout", &XmlElement::name);
    if (name == host.children.end())
      return Error(Code::kInvalid, "{}: a host needs a name", host.origin);
    std::optional<Duration> time;
    if (timeout != host.children.end()) {
      const Result<Duration> parsed = keys::kDrainTimeout.Parse(Trim(timeout->text));
      RETURN_IF_ERROR(parsed.status().In(timeout->origin));
      time = *parsed;
    }
    for (const std::string& each : Split(name->text, ',')) hosts[ToLower(each)] = time;
  }
  return hosts;
}

Result<Hosts> ReadHosts(const fs::path& path) {
  if (ToLower(path.extension().native()) == ".xml") return ReadXmlHosts(path);
  ASSIGN_OR_RETURN(std::string text, ReadFile(path));
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::ranges::replace(text, '\r', '\n');
  std::ranges::replace(text, ',', ' ');
  Hosts hosts;
  for (const std::string& line : Split(text, '\n')) {
    std::istringstream words(line.substr(0, line.find('#')));
    for (std::string word; words >> word; hosts[ToLower(word)]) {
      if (std::ranges::all_of(word, [](char byte) { return byte > ' ' && byte <= '~'; })) continue;
      return Error(Code::kInvalid,
                   "{} has characters that no host's name has. Save it as plain ASCII text",
                   path.string());
    }
  }
  return hosts;
}

Hosts ReadList(SettingsReader& reader, const TextKey& key, Status& unread) {
  std::string name = reader.Get(key);
  if (name.empty()) return {};
  if (name.starts_with("file:")) name.erase(0, name.find(':') + 1);
  const fs::path path = reader.config().folder() / name;
  if (access(path.c_str(), F_OK) == 0 || errno != ENOENT)
    return reader.Check(key.name, ReadHosts(path));
  unread = Error(Code::kInvalid, "{} does not exist", path.string());
  reader.Warn(key.name, unread.message() + ", so it lists no host");
  return {};
}

cluster::NodeSizes ReadSizes(SettingsReader& site) {
  SettingsReader reader(Config::LoadDespiteFaults(
      site.config().folder(), std::to_array<std::string_view>({"dynamic-resources.xml"})));
  constexpr const char* kNodesKey = "yarn.resource.dynamic.nodes";
  cluster::NodeSizes sizes;
  for (const std::string& name : Split(reader.Find(kNodesKey).value_or(""), ',')) {
    const auto read = [&](std::string_view part, const auto& like) {
      const std::string key = fmt::format("yarn.resource.dynamic.{}.{}", name, part);
      return reader.Check(key, like.Parse(reader.Find(key).value_or("")));
    };
    sizes[reader.Check(kNodesKey, NodeId::Parse(name))] = {read("memory", keys::kMinimumMemory),
                                                           read("vcores", keys::kMinimumVcores)};
  }
  for (const std::string& error : reader.errors()) site.AddError(error);
  return sizes;
}

}  // namespace

NodeFiles NodeFiles::Read(SettingsReader& reader) {
  NodeFiles files{.sizes = ReadSizes(reader)};
  for (const auto& [host, timeout] : ReadList(reader, keys::kIncludeFile, files.unread)) {
    files.lists.included.insert(host);
  }
  files.lists.excluded = ReadList(reader, keys::kExcludeFile, files.unread);
  files.lists.drain_timeout = reader.Get(keys::kDrainTimeout);
  return files;
}

}  // namespace heddle::resourcemanager

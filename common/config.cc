#include "common/config.h"

#include <algorithm>
#include <cstdlib>

#include "common/account.h"
#include "common/key.h"
#include "common/text.h"

namespace heddle {
namespace {

constexpr int kMaxSubstitutions = 20;  // Hadoop's limit.
constexpr int kMaxFiles = 1000;

std::string_view CurrentName(std::string_view key) {
  static const std::map<std::string_view, std::string_view> kRenamed = {
      {"fs.default.name", "fs.defaultFS"},
      {"topology.script.file.name", "net.topology.script.file.name"},
      {"yarn.resourcemanager.zk-address", "hadoop.zk.address"},
      {"yarn.resourcemanager.zk-acl", "hadoop.zk.acl"},
      {"yarn.resourcemanager.zk-auth", "hadoop.zk.auth"},
      {"yarn.resourcemanager.zk-timeout-ms", "hadoop.zk.timeout-ms"},
      {"yarn.scheduler.increment-allocation-mb",
       "yarn.resource-types.memory-mb.increment-allocation"},
      {"yarn.scheduler.increment-allocation-vcores",
       "yarn.resource-types.vcores.increment-allocation"},
  };
  const auto renamed = kRenamed.find(key);
  return renamed == kRenamed.end() ? key : renamed->second;
}

std::optional<std::string> Environment(std::string_view name) {
  const char* value = std::getenv(std::string(name).c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

// "NAME", "NAME-default" or "NAME:-default", with the shell's meanings.
std::optional<std::string> EnvironmentOrDefault(std::string_view expression) {
  const size_t dash = expression.find('-');
  if (dash == std::string_view::npos) return Environment(expression);
  const bool empty_is_unset = expression.substr(0, dash).ends_with(':');
  std::optional<std::string> value = Environment(expression.substr(0, dash - empty_is_unset));
  if (!value || (empty_is_unset && value->empty())) value = expression.substr(dash + 1);
  return value;
}

// The first "${name}" in `text` whose name has no space or '$' in it. Empty if there is none.
std::string_view FirstVariable(std::string_view text) {
  for (size_t start = text.find("${"); start != std::string_view::npos;
       start = text.find("${", start + 1)) {
    const size_t end = text.find_first_of("}$ ", start + 2);
    if (end != std::string_view::npos && text[end] == '}' && end > start + 2) {
      return text.substr(start, end + 1 - start);
    }
  }
  return {};
}

// A property's field, from a child element or else an attribute. An empty element sets nothing.
std::optional<std::string> Field(const XmlElement& property, const std::string& name) {
  std::optional<std::string> field = property.Attribute(name);
  for (const XmlElement& child : property.children) {
    if (child.name == name && !child.text.empty()) field = child.text;
  }
  return field;
}

}  // namespace

fs::path DefaultStateFolder() {
  const fs::path home = Environment("HOME").value_or(Account::Self().home);
  const fs::path base = Environment("XDG_STATE_HOME").value_or("");
  return (base.is_absolute() ? base : home / ".local/state") / "heddle";
}

Result<Config> Config::Load(const fs::path& folder, std::span<const std::string_view> file_names) {
  Config config;
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    return Error(Code::kInvalid, "The configuration folder {} does not exist", folder.string());
  }
  config.folder_ = fs::absolute(folder);
  config.file_names_.assign(file_names.begin(), file_names.end());
  for (const std::string_view name : file_names) RETURN_IF_ERROR(config.Add(name));
  return config;
}

Status Config::Add(std::string_view file_name) {
  // A dangling link is a fault, not an absent file.
  std::error_code error;
  if (fs::symlink_status(folder_ / file_name, error).type() == fs::file_type::not_found) return {};
  RETURN_IF_ERROR(LoadFile(folder_ / file_name));
  for (const std::string& pair : std::exchange(overrides_, {})) RETURN_IF_ERROR(Override(pair));
  return {};
}

Result<Config> Config::Reload() const {
  const std::vector<std::string_view> names(file_names_.begin(), file_names_.end());
  ASSIGN_OR_RETURN(Config config, Load(folder_, names));
  for (const std::string& pair : overrides_) RETURN_IF_ERROR(config.Override(pair));
  return config;
}

Status Config::LoadFile(const fs::path& path) {
  ASSIGN_OR_RETURN(const XmlElement root, ReadXmlFile(path));
  const auto same_file = [&](const fs::path& other) {
    std::error_code error;
    return fs::equivalent(path, other, error);
  };
  if (std::ranges::any_of(open_files_, same_file)) {
    return Error(Code::kInvalid, "{} includes itself", path.string());
  }
  if (++files_read_ > kMaxFiles) return Error(Code::kInvalid, "More than {} includes", kMaxFiles);
  open_files_.push_back(path);
  RETURN_IF_ERROR(LoadElement(root));
  open_files_.pop_back();
  return {};
}

Status Config::LoadElement(const XmlElement& element) {
  if (element.name == "include") return LoadInclude(element);
  if (element.name == "property") LoadProperty(element);
  for (const XmlElement& child : element.children) RETURN_IF_ERROR(LoadElement(child));
  return {};
}

Status Config::LoadInclude(const XmlElement& include) {
  std::string href = include.Attribute("href").value_or("");
  if (href.starts_with("file:")) href.erase(0, href.find(':') + 1);
  const fs::path path = open_files_.back().parent_path() / href;
  std::error_code error;
  if (fs::is_regular_file(path, error)) return LoadFile(path).In(include.origin);
  const auto fallback = std::ranges::find(include.children, "fallback", &XmlElement::name);
  if (fallback != include.children.end()) return LoadElement(*fallback);
  return Error(Code::kInvalid, "{}: the included file {} does not exist", include.origin,
               path.string());
}

void Config::LoadProperty(const XmlElement& property) {
  const std::string written_name(Trim(Field(property, "name").value_or("")));
  if (written_name.empty()) {
    warnings_.push_back(fmt::format("{}: a property with no name is ignored", property.origin));
    return;
  }
  const std::string name(CurrentName(written_name));
  const std::optional<std::string> value = Field(property, "value");
  if (const auto locked = finals_.find(name); locked != finals_.end()) {
    if (value == Unexpanded(name)) return;
    warnings_.push_back(fmt::format("{}: {} is ignored, as it is final at {}", property.origin,
                                    written_name, locked->second));
    return;
  }
  if (value) entries_[name] = {*value, property.origin};
  if (Field(property, "final") == "true") finals_[name] = property.origin;
}

Status Config::Override(std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    return Error(Code::kInvalid, "-D needs key=value, not '{}'", assignment);
  }
  entries_[std::string(CurrentName(Trim(assignment.substr(0, equals))))] = {
      std::string(assignment.substr(equals + 1)), "-D"};
  overrides_.emplace_back(assignment);
  return {};
}

const Config::Entry* Config::Find(std::string_view key) const {
  const auto entry = entries_.find(CurrentName(key));
  return entry == entries_.end() ? nullptr : &entry->second;
}

std::optional<std::string> Config::Unexpanded(std::string_view key) const {
  if (const Entry* entry = Find(key)) return entry->value;
  if (const Key* declared = Key::Find(key)) return std::string(declared->default_value);
  return std::nullopt;
}

std::optional<std::string> Config::Variable(std::string_view name) const {
  if (name.starts_with("env.")) return EnvironmentOrDefault(name.substr(4));
  // What Hadoop would find among the JVM's properties.
  if (name == "user.name") return Account::Self().name;
  if (name == "user.home") return Account::Self().home;
  if (name == "java.io.tmpdir") return "/tmp";
  if (name == "hadoop.home.dir") return Environment("HADOOP_HOME");
  if (name == "heddle.state.dir") return DefaultStateFolder().string();
  return Unexpanded(name);
}

Result<std::optional<std::string>> Config::Get(std::string_view key) const {
  std::optional<std::string> text = Unexpanded(key);
  for (int i = 0; text && i <= kMaxSubstitutions; ++i) {
    const std::string_view variable = FirstVariable(*text);
    if (variable.empty()) return text;
    const std::optional<std::string> value = Variable(variable.substr(2, variable.size() - 3));
    if (!value) return text;
    if (value->find(variable) != std::string::npos) return Unexpanded(key);
    text->replace(variable.data() - text->data(), variable.size(), *value);
  }
  if (!text) return text;
  return Error(Code::kInvalid, "its ${{variables}} loop, or number more than {}",
               kMaxSubstitutions);
}

}  // namespace heddle

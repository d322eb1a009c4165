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

std::optional<std::string> Environment(std::string_view name) {
  const char* value = std::getenv(std::string(name).c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

fs::path DefaultStateFolder() {
  const fs::path home = Environment("HOME").value_or(Account::Self().home);
  const fs::path base = Environment("XDG_STATE_HOME").value_or("");
  return (base.is_absolute() ? base : home / ".local/state") / "heddle";
}

// Reads one site file and those that it includes. A fault in one does not stop the others.
class Config::Loader {
 public:
  Loader(Config& config, std::string_view file_name, const KeyTest& out_of_place)
      : config_(config), file_name_(file_name), out_of_place_(out_of_place) {}

  Status LoadFile(const fs::path& path) {
    const auto same_file = [&](const fs::path& other) {
      std::error_code error;
      return fs::equivalent(path, other, error);
    };
    if (std::ranges::any_of(open_files_, same_file)) {
      return Error(Code::kInvalid, "{} includes itself", path.string());
    }
    if (++files_read_ > kMaxFiles) return Error(Code::kInvalid, "more than {} includes", kMaxFiles);
    ASSIGN_OR_RETURN(const XmlElement root, ReadXmlFile(path));
    open_files_.push_back(path);
    LoadElement(root);
    open_files_.pop_back();
    return {};
  }

  void Note(const Status& status) {
    if (!status.ok() && std::ranges::count(config_.errors_, status.message()) == 0) {
      config_.errors_.push_back(status.message());
    }
  }

 private:
  void LoadElement(const XmlElement& element) {
    if (files_read_ > kMaxFiles) return;
    if (element.name == "include") return Note(LoadInclude(element).In(element.origin));
    if (element.name == "property") LoadProperty(element);
    for (const XmlElement& child : element.children) {
      if (child.name == "name" && element.name != "property") {
        Warn(child, Trim(child.text),
             fmt::format("it is ignored, as it is in <{}> and not in <property>", element.name));
      }
      LoadElement(child);
    }
  }

  Status LoadInclude(const XmlElement& include) {
    std::string href = include.Attribute("href").value_or("");
    if (href.empty()) return {};  // A foreign element of the same name.
    if (href.starts_with("file:")) href.erase(0, href.find(':') + 1);
    const fs::path path = open_files_.back().parent_path() / href;
    std::error_code error;
    if (fs::is_regular_file(path, error)) return LoadFile(path);
    const auto fallback = std::ranges::find(include.children, "fallback", &XmlElement::name);
    if (fallback != include.children.end()) {
      LoadElement(*fallback);
      return {};
    }
    if (href.find("://") != std::string::npos) {
      return Error(Code::kInvalid, "{} is not fetched; include a local copy", href);
    }
    return Error(Code::kInvalid, "the included file {} does not exist", path.string());
  }

  void LoadProperty(const XmlElement& property) {
    const std::string written_name(Trim(Field(property, "name").value_or("")));
    if (written_name.empty()) {
      config_.warnings_.push_back(property.origin + ": a property with no name is ignored");
      return;
    }
    CheckFields(property, written_name);
    const std::string name(CurrentName(written_name));
    const std::optional<std::string> value = Field(property, "value");
    Entry entry{value.value_or(""), property.origin, std::string(file_name_), written_name};
    if (out_of_place_ && out_of_place_(name)) {
      if (value) config_.set_aside_[name] = std::move(entry);
    } else if (const auto locked = config_.finals_.find(name); locked != config_.finals_.end()) {
      if (!value || value == config_.Unexpanded(name)) return;
      Warn(property, written_name, "it is ignored, as it is final at " + locked->second);
    } else {
      if (value) Set(name, std::move(entry), property);
      if (Field(property, "final") == "true") config_.finals_[name] = property.origin;
    }
  }

  // To override another file is usual. To contradict the same file is more often an oversight.
  void Set(const std::string& name, Entry entry, const XmlElement& property) {
    Entry& slot = config_.entries_[name];
    if (slot.file == entry.file && Trim(slot.value) != Trim(entry.value)) {
      Warn(property, entry.written_name, "this replaces another value, set at " + slot.origin);
    }
    slot = std::move(entry);
  }

  // Slips by which Hadoop loses a setting without a word.
  void CheckFields(const XmlElement& property, std::string_view name) {
    for (const XmlElement& child : property.children) {
      if (child.name == "name" && Trim(child.text) != name) {
        Warn(child, Trim(child.text), "it is ignored, as a later <name> shares its <property>");
      }
    }
    const auto values = std::ranges::count(property.children, "value", &XmlElement::name);
    if (values == 0 && !property.Attribute("value") && Field(property, "final") != "true") {
      Warn(property, name, "it is ignored, as it has no <value>");
    } else if (values > std::max<int64_t>(
                            1, std::ranges::count(property.children, "name", &XmlElement::name))) {
      Warn(property, name, "only the last <value> counts");
    }
  }

  void Warn(const XmlElement& where, std::string_view key, std::string_view what) {
    config_.warnings_.push_back(fmt::format("{}: {}: {}", where.origin, key, what));
  }

  Config& config_;
  std::string_view file_name_;
  const KeyTest& out_of_place_;
  std::vector<fs::path> open_files_;  // The chain of includes being read.
  int files_read_ = 0;
};

std::string_view Config::CurrentName(std::string_view key) {
  static const std::map<std::string_view, std::string_view> kRenamed = {
      {"fs.default.name", "fs.defaultFS"},
      {"topology.node.switch.mapping.impl", "net.topology.node.switch.mapping.impl"},
      {"topology.script.file.name", "net.topology.script.file.name"},
      {"topology.script.number.args", "net.topology.script.number.args"},
      {"yarn.resourcemanager.display.per-user-apps", "yarn.webapp.filter-entity-list-by-user"},
      {"yarn.resourcemanager.system-metrics-publisher.enabled",
       "yarn.system-metrics-publisher.enabled"},
      {"yarn.resourcemanager.zk-address", "hadoop.zk.address"},
      {"yarn.resourcemanager.zk-acl", "hadoop.zk.acl"},
      {"yarn.resourcemanager.zk-auth", "hadoop.zk.auth"},
      {"yarn.resourcemanager.zk-num-retries", "hadoop.zk.num-retries"},
      {"yarn.resourcemanager.zk-retry-interval-ms", "hadoop.zk.retry-interval-ms"},
      {"yarn.resourcemanager.zk-timeout-ms", "hadoop.zk.timeout-ms"},
      {"yarn.scheduler.increment-allocation-mb",
       "yarn.resource-types.memory-mb.increment-allocation"},
      {"yarn.scheduler.increment-allocation-vcores",
       "yarn.resource-types.vcores.increment-allocation"},
  };
  const auto renamed = kRenamed.find(key);
  return renamed == kRenamed.end() ? key : renamed->second;
}

Result<Config> Config::Load(const fs::path& folder, std::span<const std::string_view> file_names) {
  Config config = LoadDespiteFaults(folder, file_names);
  if (!config.errors_.empty()) return Status(Code::kInvalid, Join(config.errors_, "\n"));
  return config;
}

Config Config::LoadDespiteFaults(const fs::path& folder,
                                 std::span<const std::string_view> file_names) {
  Config config;
  std::error_code error;
  config.folder_ = fs::absolute(folder, error);
  config.file_names_.assign(file_names.begin(), file_names.end());
  if (fs::is_directory(folder, error)) {
    for (const std::string_view name : file_names) std::ignore = config.Add(name);
  } else {
    config.errors_.push_back(
        fmt::format("The configuration folder {} {}", folder.string(),
                    fs::exists(folder, error) ? "is not a folder" : "does not exist"));
  }
  return config;
}

Status Config::Add(std::string_view file_name, const KeyTest& out_of_place) {
  // A dangling link is a fault, not an absent file.
  std::error_code error;
  if (fs::symlink_status(folder_ / file_name, error).type() == fs::file_type::not_found) return {};
  const size_t known = errors_.size();
  Loader loader(*this, file_name, out_of_place);
  loader.Note(loader.LoadFile(folder_ / file_name));
  for (const std::string& pair : std::exchange(overrides_, {})) RETURN_IF_ERROR(Override(pair));
  if (errors_.size() == known) return {};
  return {Code::kInvalid, Join(std::span(errors_).subspan(known), "\n")};
}

Result<Config> Config::Reload() const {
  const std::vector<std::string_view> names(file_names_.begin(), file_names_.end());
  ASSIGN_OR_RETURN(Config config, Load(folder_, names));
  for (const std::string& pair : overrides_) RETURN_IF_ERROR(config.Override(pair));
  return config;
}

Status Config::Override(std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    return Error(Code::kInvalid, "-D needs key=value, not '{}'", assignment);
  }
  const std::string name(Trim(assignment.substr(0, equals)));
  entries_[std::string(CurrentName(name))] = {std::string(assignment.substr(equals + 1)), "-D", "",
                                              name};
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
  if (name == "heddle.state.dir") {
    // Containers of other accounts could not enter root's home.
    const bool is_shared = Account::Self().uid == 0 && !Environment("XDG_STATE_HOME");
    return is_shared ? "/var/lib/heddle" : DefaultStateFolder().string();
  }
  return Unexpanded(name);
}

Result<std::optional<std::string>> Config::Get(std::string_view key,
                                               std::vector<std::string>* variables) const {
  return Expand(key, false, variables);
}

Result<std::optional<std::string>> Config::GetTrimmed(std::string_view key,
                                                      std::vector<std::string>* variables) const {
  ASSIGN_OR_RETURN(const std::optional<std::string> text, Expand(key, true, variables));
  return text ? std::optional(std::string(Trim(*text))) : std::nullopt;
}

Result<std::optional<std::string>> Config::Expand(std::string_view key, bool trim,
                                                  std::vector<std::string>* variables) const {
  std::optional<std::string> text = Unexpanded(key);
  for (int i = 0; text && i <= kMaxSubstitutions; ++i) {
    const std::string_view variable = FirstVariable(*text);
    if (variable.empty()) return text;
    const std::string_view name = variable.substr(2, variable.size() - 3);
    const std::optional<std::string> value = Variable(name);
    if (!value) return text;
    if (variables != nullptr) variables->emplace_back(name);
    if (value->find(variable) != std::string::npos) return Unexpanded(key);
    text->replace(variable.data() - text->data(), variable.size(), trim ? Trim(*value) : *value);
  }
  if (!text) return text;
  return Error(Code::kInvalid, "its ${{variables}} loop, or number more than {}",
               kMaxSubstitutions);
}

}  // namespace heddle

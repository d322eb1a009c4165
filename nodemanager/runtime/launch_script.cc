#include "nodemanager/runtime/launch_script.h"

#include <algorithm>
#include <set>
#include <vector>

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "common/text.h"

namespace heddle::nodemanager {
namespace {

constexpr const char* kAddOpensMarker = "<ADD_OPENS>";
constexpr const char* kAddOpens =
    "--add-opens=java.base/java.lang=ALL-UNNAMED --add-exports=java.base/sun.net.dns=ALL-UNNAMED "
    "--add-exports=java.base/sun.net.util=ALL-UNNAMED";

std::string ReplaceMarkers(const std::string& text, const fs::path& log_folder,
                           const std::string& java_home) {
  const bool add_opens =
      text.find(kAddOpensMarker) != std::string::npos && JavaVersion(java_home) >= 17;
  return absl::StrReplaceAll(text, {{"<LOG_DIR>", log_folder.native()},
                                    {"<CPS>", ":"},
                                    {"{{", "$"},
                                    {"}}", ""},
                                    {kAddOpensMarker, add_opens ? kAddOpens : ""}});
}

std::vector<std::string> NamesUsedBy(const std::string& value) {
  static const RE2 kReference(R"(\$\{?[#!]?([A-Za-z_]\w*))", RE2::Latin1);
  std::vector<std::string> names;
  re2::StringPiece rest(value);
  for (std::string name; RE2::FindAndConsume(&rest, kReference, &name);) names.push_back(name);
  return names;
}

// Each name comes after those that its value uses. A cycle is cut where it closes.
std::vector<std::string> InOrderOfUse(const Variables& variables) {
  struct Step {
    std::string name;
    bool uses_are_placed = false;
  };
  std::vector<Step> stack;
  for (const auto& [name, value] : variables) stack.push_back({name});
  std::ranges::reverse(stack);

  std::vector<std::string> order;
  std::set<std::string> seen;
  while (!stack.empty()) {
    const Step step = std::move(stack.back());
    stack.pop_back();
    if (step.uses_are_placed) {
      order.push_back(step.name);
    } else if (variables.contains(step.name) && seen.insert(step.name).second) {
      stack.push_back({step.name, true});
      for (std::string& name : NamesUsedBy(variables.at(step.name)))
        stack.push_back({std::move(name)});
    }
  }
  return order;
}

std::string ExportAsIs(std::string_view name, std::string_view value) {
  return fmt::format("export {}\n", ShellQuote(fmt::format("{}={}", name, value)));
}

}  // namespace

LaunchStyle StyleOf(const node::Launch& launch) {
  // The plain shell starts sooner, and reserves no names such as UID.
  if (launch.argv_size() > 0) return {"/bin/sh", "stdout", "stderr"};
  return {"/bin/bash", "prelaunch.out", "prelaunch.err"};
}

Result<std::string> LaunchScript(const node::Launch& launch, const LaunchSetting& setting) {
  Variables own;
  for (const auto& variable : launch.context().environment())
    own[variable.key()] = variable.value();
  const std::string java_home =
      own.contains("JAVA_HOME") ? own["JAVA_HOME"] : setting.site.java_home;
  for (auto& [name, value] : own) value = ReplaceMarkers(value, setting.log_folder, java_home);

  std::string script = launch.argv_size() > 0 ? "set -e\n" : "set -o pipefail -e\n";
  // These are set even where the application has its own, which may build on them: "$PATH:bin".
  for (const auto& [name, value] : setting.site.inherited) script += ExportAsIs(name, value);
  for (const auto& [name, value] : setting.node_variables) {
    own.erase(name);
    script += ExportAsIs(name, value);
  }
  own["JVM_PID"] = "$$";
  for (const auto& [name, value] : setting.site.forced) {
    own[name] += (own[name].empty() ? "" : ":") + value;
  }
  for (const std::string& name : InOrderOfUse(own)) {
    script += fmt::format("export {}=\"{}\"\n", name, own[name]);
  }
  for (const auto& variable : launch.literal_environment()) {
    script += ExportAsIs(variable.key(), variable.value());
  }

  if (launch.argv_size() > 0) {
    script += fmt::format(
        "command -v -- {} >/dev/null || {{ printf '%s: command not found\\n' {} >&2; exit 127; "
        "}}\nexec",
        ShellQuote(launch.argv(0)), ShellQuote(launch.argv(0)));
    for (const std::string& word : launch.argv()) script += " " + ShellQuote(word);
    script += "\n";
  } else {
    const std::string command = absl::StrJoin(launch.context().command(), " ");
    script += fmt::format("exec /bin/bash -c \"{}\"\n",
                          ReplaceMarkers(command, setting.log_folder, java_home));
  }
  if (script.find('\0') != std::string::npos) {
    return Status(Code::kInvalid, "The command or its environment holds a NUL byte");
  }
  return script;
}

}  // namespace heddle::nodemanager

#include "nodemanager/runtime/site_environment.h"

#include <cstdio>
#include <fstream>

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "common/keys.h"
#include "common/text.h"
#include "rpc/shell.h"

namespace heddle::nodemanager {
namespace {

constexpr std::string_view kScript = R"sh(
set -a
HADOOP_CONF_DIR=$0
for file in "$0/hadoop-env.sh" "$0/yarn-env.sh"; do
  if [[ -f $file ]]; then "$BASH" -n "$file" || exit; source "$file" >&2; fi
done
if [[ -z $JAVA_HOME ]] && java=$(type -P java); then
  java=$(realpath "$java") && JAVA_HOME=${java%/bin/java}
fi
if [[ -n $HADOOP_HOME ]]; then
  : "${HADOOP_COMMON_HOME:=$HADOOP_HOME}" "${HADOOP_HDFS_HOME:=$HADOOP_HOME}"
  : "${HADOOP_YARN_HOME:=$HADOOP_HOME}" "${HADOOP_MAPRED_HOME:=$HADOOP_HOME}"
fi
: "${MALLOC_ARENA_MAX:=4}"
PATH=$PATH
exec /usr/bin/env -0
)sh";

// Bash would take a carriage return or a byte-order mark as part of a name or a value.
Status CheckPlainText(const fs::path& path) {
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  const bool has_mark = text.find_first_of("\xEF\xFE\xFF") == 0;
  if (!has_mark && text.find('\r') == std::string::npos) return {};
  return Error(Code::kInvalid,
               "{}: save it with Unix line ends and no byte-order mark, as bash needs",
               path.string());
}

Result<Variables> RunScripts(const fs::path& conf) {
  RETURN_IF_ERROR(CheckPlainText(conf / "hadoop-env.sh"));
  RETURN_IF_ERROR(CheckPlainText(conf / "yarn-env.sh"));
  const rpc::CommandResult result = rpc::RunCommand(
      fmt::format("/bin/bash -c {} {}", ShellQuote(kScript), ShellQuote(conf.native())));
  const std::string& output = result.output;
  if (!result.succeeded || output.empty()) {
    return Error(Code::kInvalid, "{}: hadoop-env.sh or yarn-env.sh did not run to its end",
                 conf.string());
  }
  Variables variables;
  for (const absl::string_view entry : absl::StrSplit(output, '\0', absl::SkipEmpty())) {
    std::pair<std::string, std::string> variable = absl::StrSplit(entry, absl::MaxSplits('=', 1));
    variables.insert(std::move(variable));
  }
  return variables;
}

// Replaces each $NAME.
std::string Substitute(const std::string& text, Variables& variables) {
  static const RE2 kReference(R"((?s)(.*?)\$([A-Za-z_]\w*))");
  re2::StringPiece rest(text);
  std::string result;
  std::string before;
  std::string name;
  while (RE2::Consume(&rest, kReference, &before, &name)) result += before + variables[name];
  return result + std::string(rest);
}

}  // namespace

SiteEnvironment SiteEnvironment::Read(SettingsReader& reader) {
  SiteEnvironment site{.home = reader.Get(keys::kUserHome)};
  Result<Variables> variables = RunScripts(reader.config().folder());
  if (!variables.ok()) {
    reader.AddError(variables.status().message());
    return site;
  }
  for (const std::string& name : reader.Get(keys::kEnvironmentWhitelist)) {
    if (variables->contains(name)) site.inherited[name] = variables->at(name);
  }
  site.java_home = (*variables)["JAVA_HOME"];
  for (const std::string& pair : reader.Get(keys::kAdminEnvironment)) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) {
      reader.Reject(keys::kAdminEnvironment.name, fmt::format("'{}' is not NAME=value", pair));
    } else {
      site.forced[pair.substr(0, equals)] = Substitute(pair.substr(equals + 1), *variables);
    }
  }
  return site;
}

int JavaVersion(const fs::path& java_home) {
  std::error_code error;
  // Some packagers build a JDK's folder out of links.
  const Result<OpenedFile> release = OpenRegularFile(fs::canonical(java_home / "release", error));
  if (!release.ok()) return 0;
  const Result<std::string> text = ReadAt(release->fd, 0, 64 << 10);
  static const RE2 kVersion(R"re((?m)^JAVA_VERSION="(?:1\.)?(\d+))re");
  int version = 0;
  return text.ok() && RE2::PartialMatch(*text, kVersion, &version) ? version : 0;
}

}  // namespace heddle::nodemanager

#include <set>

#include "cli/help/help.h"
#include "rpc/grpc/methods.h"

namespace heddle::cli {
namespace {

namespace methods = rpc::methods;
using Words = std::set<std::string>;

constexpr int kLatestApplications = 100;

Result<Words> AskCluster(const std::string& value, const Client& client) {
  Words words;
  if (value == "APP") {
    v1::ListRequest request;
    request.set_descending(true);
    request.set_limit(kLatestApplications);
    ASSIGN_OR_RETURN(const auto list, client.Await(methods::kList, request));
    for (const v1::Application& each : list.applications()) words.insert(each.id());
  } else if (value == "QUEUE") {
    ASSIGN_OR_RETURN(const auto status, client.Await(methods::kGetStatus, v1::StatusRequest()));
    for (const v1::Queue& queue : status.queues()) words.insert(queue.path());
  } else {
    ASSIGN_OR_RETURN(const auto list, client.Await(methods::kListNodes, v1::ListNodesRequest()));
    for (const v1::Node& node : list.nodes())
      words.insert(node.id().substr(0, node.id().rfind(':')));
  }
  return words;
}

Words ValuesOf(const CommandHelp::Option& option, const std::function<Result<Client>()>& connect) {
  if (option.value == "STATE") return {"accepted", "running", "finished", "failed", "killed"};
  if (option.value == "SHELL") return {"bash", "fish", "zsh"};
  if (option.value != "APP" && option.value != "QUEUE" && option.value != "NODE") return {};
  const Result<Client> client = connect();
  const Result<Words> words = client.ok() ? AskCluster(option.value, *client) : client.status();
  return words.ok() ? *words : Words();
}

Words Candidates(const CommandHelp& command, std::span<const std::string> words,
                 const std::function<Result<Client>()>& connect) {
  Words found;
  for (const CommandHelp::Option& option : command.options) {
    if (words.size() > 1 && !option.value.empty() &&
        std::ranges::count(option.names, words[words.size() - 2]) > 0) {
      return ValuesOf(option, connect);
    }
    if (words.back().starts_with('-')) found.insert(option.names.begin(), option.names.end());
  }
  if (words.back().starts_with('-')) return found;
  for (const CommandHelp::Option& option : command.options) {
    if (option.names.empty()) found = ValuesOf(option, connect);
  }
  for (const CommandHelp& each : command.commands) found.insert(each.name);
  return found;
}

// Users name queues, and bash would put such a word on the command line as it is.
bool IsPlain(const std::string& word) {
  return std::ranges::all_of(word, [](unsigned char byte) {
    return std::isalnum(byte) || byte == '_' || byte == '-' || byte == '.';
  });
}

}  // namespace

std::string CompletionScript(const std::string& shell) {
  if (shell == "fish") {
    return "complete -c heddle -a '(timeout 2 heddle __complete (commandline -opc)[2..] "
           "(commandline -ct | string collect --allow-empty) 2>/dev/null)'\n";
  }
  if (shell == "zsh") {
    return R"sh(#compdef heddle
_heddle() {
  local -a found=(${(f)"$(timeout 2 $words[1] __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _heddle ]]; then _heddle "$@"; else compdef _heddle heddle; fi
)sh";
  }
  return R"sh(_heddle() {
  mapfile -t COMPREPLY < <(timeout 2 "$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _heddle heddle
)sh";
}

std::vector<std::string> Complete(const CommandHelp& program, std::span<const std::string> words,
                                  const std::function<Result<Client>()>& connect) {
  if (words.empty()) return {};
  const CommandHelp* command = &program;
  for (const std::string& word : words.first(words.size() - 1)) {
    if (word == "--") return {};
    const auto inner = std::ranges::find(command->commands, word, &CommandHelp::name);
    if (inner != command->commands.end()) command = &*inner;
  }
  std::vector<std::string> matches;
  for (const std::string& word : Candidates(*command, words, connect)) {
    if (word.starts_with(words.back()) && IsPlain(word)) matches.push_back(word);
  }
  return matches;
}

}  // namespace heddle::cli

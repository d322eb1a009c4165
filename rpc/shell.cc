#include "rpc/shell.h"

#include <cstdio>

namespace heddle::rpc {

CommandResult RunCommand(const std::string& command) {
  FILE* pipe = popen(("exec " + command + " </dev/null").c_str(), "re");
  if (pipe == nullptr) return {};
  std::string output;
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output.push_back(static_cast<char>(byte));
  return {pclose(pipe) == 0, std::move(output)};
}

std::optional<std::string> OutputOf(const std::string& command) {
  CommandResult result = RunCommand(command);
  return result.succeeded ? std::optional(std::move(result.output)) : std::nullopt;
}

}  // namespace heddle::rpc

// The manual page and shell completion. Both are made from the commands as they are declared.

#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/client.h"

namespace heddle::cli {

struct CommandHelp {
  struct Option {
    std::vector<std::string> names;  // With their dashes. None for a positional argument.
    std::string value;               // Such as "DIR". Blank for a flag.
    std::string description;
  };

  std::string name;
  std::string description;
  std::string footer;
  std::vector<Option> options;
  std::vector<CommandHelp> commands;
};

// In roff.
std::string ManualPage(const CommandHelp& program);

// For bash, zsh or fish. It calls `heddle __complete WORDS...`.
std::string CompletionScript(const std::string& shell);

// What the last of `words` could become. The cluster is asked for ids, queues and nodes.
std::vector<std::string> Complete(const CommandHelp& program, std::span<const std::string> words,
                                  const std::function<Result<Client>()>& connect);

}  // namespace heddle::cli

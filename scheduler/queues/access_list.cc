#include "scheduler/queues/access_list.h"

#include <algorithm>

#include <fmt/format.h>

#include "common/text.h"

namespace heddle::scheduler {
namespace {

bool StartsOnNewLine(std::string_view text) {
  return text.substr(0, text.find_first_not_of(" \t\r\n")).find('\n') != std::string_view::npos;
}

}  // namespace

AccessList::AccessList(std::string_view text) {
  // Before two lists, indentation cannot be the space that parts them.
  if (StartsOnNewLine(text) && Trim(text).find(' ') != std::string_view::npos) text = Trim(text);
  const std::string_view users = text.substr(0, text.find(' '));
  const std::string_view groups = text.substr(users.size());
  everyone_ = Trim(users) == "*" || Trim(groups) == "*";
  for (std::string& name : Split(users, ',')) users_.insert(std::move(name));
  for (std::string& name : Split(groups, ',')) groups_.insert(std::move(name));
}

std::optional<std::string> AccessList::Doubt(std::string_view text) {
  const AccessList list(text);
  const auto has_space = [](const std::string& name) {
    return name.find(' ') != std::string::npos;
  };
  const bool doubtful = std::ranges::any_of(list.groups_, has_space) ||
                        text.substr(0, text.find(' ')).ends_with(',') ||
                        (StartsOnNewLine(text) && list.users_.empty());
  if (!doubtful || list.everyone_ || list.groups_.empty()) return std::nullopt;
  return fmt::format("the first space ends the users, so this names users [{}] and groups [{}]",
                     fmt::join(list.users_, ","), fmt::join(list.groups_, ","));
}

bool AccessList::Allows(const User& user) const {
  const auto is_listed = [this](const std::string& group) { return groups_.contains(group); };
  return everyone_ || users_.contains(user.name) || std::ranges::any_of(user.groups, is_listed);
}

}  // namespace heddle::scheduler

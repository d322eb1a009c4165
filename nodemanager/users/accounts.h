#pragma once

#include <optional>
#include <string>

#include "common/account.h"
#include "common/settings_reader.h"
#include "common/standing.h"
#include "nodemanager/users/rights.h"

namespace heddle::nodemanager {

// Which account a user's work runs as. docs/security.md has the table.
struct AccountRules {
  static AccountRules Read(SettingsReader& reader);

  Result<Rights> Choose(const std::string& user, Standing standing) const;

  Account self = Account::Self();
  std::string shared;  // The one that the site names for all.
  uid_t min_uid = 0;
};

}  // namespace heddle::nodemanager

// Accounts for every key that a site sets and a daemon does not act on.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/audit/verdict.h"
#include "common/config.h"
#include "common/settings_reader.h"

namespace heddle::audit {

struct Finding {
  Config::Entry entry;
  Verdict verdict;
};

// Call it once a daemon has read all of its settings. It judges the keys that the daemon did not
// ask for, and its keys in the folder's other files. It leaves those of the other daemon alone.
std::vector<Finding> Audit(const SettingsReader& reader);

// The findings that are faults, in the order of Kind. Like findings in one file share a warning,
// whose later lines name each key and its line.
std::vector<std::string> Warnings(std::span<const Finding> findings);

// Of scheduler files in the folder that declare queues, and that the chosen scheduler does not
// read.
std::vector<std::string> WarnOfUnreadQueues(const Config& config);

// All that one daemon should say of its settings: the reader's warnings, and the two kinds above.
std::vector<std::string> AllWarnings(const SettingsReader& reader);

}  // namespace heddle::audit

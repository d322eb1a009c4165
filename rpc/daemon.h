// What both daemons do as they start.

#pragma once

#include <string>

#include "common/key.h"
#include "common/settings_reader.h"
#include "rpc/net/socket.h"

namespace heddle::rpc {

// The address in `key`, with the host of `bind_host` if that is set.
ListenAddress ReadListenAddress(SettingsReader& reader, const AddressKey& key,
                                const TextKey& bind_host);

// Empty for the daemon's own log.
fs::path ReadAuditFile(SettingsReader& reader);

// Logs the reader's warnings and those of the audit of unread keys, and returns its faults.
Status FinishReading(const SettingsReader& reader);

// Sends the log to stderr, and lets the process open as many files as it may.
void PrepareDaemon();

}  // namespace heddle::rpc

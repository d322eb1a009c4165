#include "rpc/daemon.h"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>

#include <glog/logging.h>

#include "common/audit/audit.h"
#include "common/keys.h"

namespace heddle::rpc {
namespace {

// glog cuts a message at 30,000 bytes, and a warning may name thousands of keys.
void Log(std::string_view warning) {
  constexpr size_t kPieceBytes = 16'000;
  while (!warning.empty()) {
    const size_t size = std::min(warning.find('\n', kPieceBytes), warning.size());
    LOG(WARNING) << warning.substr(0, size);
    warning.remove_prefix(size);
  }
}

}  // namespace

ListenAddress ReadListenAddress(SettingsReader& reader, const AddressKey& key,
                                const TextKey& bind_host) {
  ListenAddress where{reader.Get(key), std::string(key.name)};
  if (std::string host = reader.Get(bind_host); !host.empty()) where.address.host = std::move(host);
  return where;
}

fs::path ReadAuditFile(SettingsReader& reader) {
  const std::string file = reader.Get(keys::kAuditFile);
  return file.empty() ? fs::path() : reader.config().folder() / file;
}

Status FinishReading(const SettingsReader& reader) {
  for (const std::string& warning : audit::AllWarnings(reader)) Log(warning);
  return reader.status();
}

void PrepareDaemon() {
  FLAGS_logtostderr = true;
  google::InitGoogleLogging("heddle");
  std::signal(SIGPIPE, SIG_IGN);  // sendfile has no MSG_NOSIGNAL.
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on files' size is then an error, like a full disk.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace heddle::rpc

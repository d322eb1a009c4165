// The daemons of a cluster share one key, with a certificate that it has signed itself. Each end of
// a TLS connection trusts that certificate and no other.

#pragma once

#include <optional>
#include <string>

#include "common/files.h"
#include "common/settings_reader.h"

namespace heddle::rpc {

// The site's file. Empty if the key is unset and there is none.
fs::path FindCredential(SettingsReader& reader);

// Fails if there is a file already.
Status MakeCredential(const fs::path& path);

struct ClusterCredential {
  // The name in the certificate.
  static constexpr const char* kName = "heddle-cluster";

  // Nothing if `path` is empty.
  static Result<std::optional<ClusterCredential>> Load(const fs::path& path);

  std::string key;  // Both are PEM.
  std::string certificate;
};

}  // namespace heddle::rpc

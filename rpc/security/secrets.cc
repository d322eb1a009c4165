#include "rpc/security/secrets.h"

#include <algorithm>

#include <re2/re2.h>

#include "common/audit/names.h"
#include "common/text.h"

namespace heddle::rpc {
namespace {

constexpr const char* kListKey = "hadoop.security.sensitive-config-keys";

// Hadoop has one default in its code and another in core-default.xml. This covers both.
constexpr const char* kHadoopList =
    "(secret|password|username|credential|ssl.keystore.pass)$,"
    "fs.s3.*[Ss]ecret.?[Kk]ey,"
    "fs.s3a.*(server-side-encryption.key|session.key|session.token),"
    "fs.s3a.encryption.(algorithm|key),"
    "fs.azure.account.key,fs.(azure|adl).oauth2,fs.gs.(encryption|proxy|auth),"
    "oauth.*(secret|password|token),"
    "hadoop.security.sensitive-config-keys";

}  // namespace

Secrets::Secrets(const Config& config) {
  std::string list = audit::Value(config, kListKey);
  if (list.empty()) list = kHadoopList;
  std::ranges::replace(list, '\n', ',');
  // A site's list was written for Hadoop. Whoever has this password can run code as anyone.
  for (const std::string& pattern : Split(list + ",zk.auth$", ',')) {
    if (patterns_.emplace_back(std::make_shared<RE2>(pattern, RE2::Quiet))->ok()) continue;
    faults_.push_back(
        fmt::format("{}: '{}' is not an RE2 pattern, so every value is hidden", kListKey, pattern));
  }
}

bool Secrets::Covers(const std::string& key) const {
  return !faults_.empty() || std::ranges::any_of(patterns_, [&](const auto& pattern) {
    return RE2::PartialMatch(key, *pattern);
  });
}

std::optional<std::string> Secrets::Show(const Config& config, const std::string& key) const {
  std::vector<std::string> sources = {key};
  const Result<std::optional<std::string>> value =
      config.Find(key) == nullptr ? config.GetTrimmed(key, &sources) : config.Get(key, &sources);
  const bool is_blank = value.ok() && value->value_or("").empty();
  if (!is_blank && std::ranges::any_of(sources, std::bind_front(&Secrets::Covers, this))) {
    return kHidden;
  }
  return value.ok() ? *value : fmt::format("<{}>", value.status().message());
}

}  // namespace heddle::rpc

#include "cli/sim/variants.h"

#include <algorithm>
#include <set>

#include "admission/policies.h"
#include "cli/output.h"
#include "common/audit/audit.h"
#include "common/text.h"
#include "resourcemanager/resource_manager.h"
#include "scheduler/keys.h"

namespace heddle::cli {
namespace {

using simulator::Variant;
using Variants = std::vector<Variant>;

constexpr size_t kMaxVariants = 1000;

struct Sweep {
  std::string key;
  std::vector<std::string> values;
};

Result<std::vector<Sweep>> ParseSweeps(const std::vector<std::string>& texts) {
  std::vector<Sweep> sweeps;
  for (const std::string_view text : texts) {
    const size_t equals = text.find('=');
    sweeps.push_back(
        {std::string(Trim(text.substr(0, equals))), Split(text.substr(equals + 1), ',')});
    if (equals == std::string_view::npos || sweeps.back().key.empty() ||
        sweeps.back().values.empty()) {
      return Error(Code::kInvalid, "--sweep needs KEY=V1,V2,..., not '{}'", text);
    }
  }
  return sweeps;
}

Result<Variants> PolicyVariants(const std::vector<std::string>& names) {
  Variants variants;
  for (const std::string& name : names) {
    const size_t colon = name.find(':');
    Variant& variant = variants.emplace_back(Variant{.name = name});
    variant.settings.emplace_back(keys::kAdmissionPolicy.name, name.substr(0, colon));
    if (colon == std::string::npos) continue;
    if (!name.starts_with("static:")) {
      return Error(Code::kInvalid, "--policy {}: only static takes a value, as in static:0.25",
                   name);
    }
    variant.settings.emplace_back(keys::kStaticShare.name, name.substr(colon + 1));
  }
  return variants;
}

// As few of the key's last parts as tell it from the other swept keys.
std::string ShortKey(const std::string& key, const std::vector<Sweep>& sweeps) {
  for (size_t dot = key.rfind('.'); dot != std::string::npos && dot > 0;
       dot = key.rfind('.', dot - 1)) {
    const auto shares_end = [&](const Sweep& other) {
      return other.key.ends_with(key.substr(dot));
    };
    if (std::ranges::count_if(sweeps, shares_end) == 1) return key.substr(dot + 1);
  }
  return key;
}

Result<Variants> Cross(const Variants& variants, const Sweep& sweep, std::string_view label) {
  if (variants.size() * sweep.values.size() > kMaxVariants) {
    return Error(Code::kInvalid, "The sweeps make more than {} variants", kMaxVariants);
  }
  Variants crossed;
  for (const Variant& base : variants) {
    for (const auto& [key, value] : base.settings) {
      if (key != sweep.key) continue;
      return Error(Code::kInvalid, "--sweep {}: --policy or another --sweep sets it too", key);
    }
    for (const std::string& value : sweep.values) {
      Variant& variant = crossed.emplace_back(base);
      variant.name += fmt::format("{}{}={}", base.name.empty() ? "" : " ", label, value);
      variant.settings.emplace_back(sweep.key, value);
    }
  }
  return crossed;
}

Result<Variants> ListVariants(std::vector<std::string> policies, const std::vector<Sweep>& sweeps,
                              const Config& site) {
  if (policies.empty() && sweeps.empty()) {
    // A file's choice is what to compare with the others. That of -D would be overridden unseen.
    if (const Config::Entry* chosen = site.Find(keys::kAdmissionPolicy.name);
        chosen && chosen->file.empty()) {
      policies = {chosen->value};
    } else {
      for (const std::string_view name : admission::PolicyNames()) policies.emplace_back(name);
    }
  }
  ASSIGN_OR_RETURN(Variants variants, PolicyVariants(policies));
  if (variants.empty()) variants.emplace_back();
  for (const Sweep& sweep : sweeps) {
    ASSIGN_OR_RETURN(variants, Cross(variants, sweep, ShortKey(sweep.key, sweeps)));
  }
  return variants;
}

Result<Config> ReadSite(const SimOptions& options) {
  // Schedulers look for their files in the folder, so "no folder" must be one that can have none.
  const fs::path folder = options.conf.empty() ? "/proc" : options.conf;
  ASSIGN_OR_RETURN(Config site, Config::Load(folder, resourcemanager::kSiteFiles));
  for (const std::string& pair : options.overrides) RETURN_IF_ERROR(site.Override(pair));
  return site;
}

// The audit faults each key that was not read, so this reads all that the daemon would.
std::vector<std::string> Warnings(const Config& config) {
  SettingsReader reader(config);
  resourcemanager::Check(reader);
  return audit::AllWarnings(reader);
}

}  // namespace

Result<std::vector<Setup>> ReadSetups(const SimOptions& options) {
  ASSIGN_OR_RETURN(const Config site, ReadSite(options));
  ASSIGN_OR_RETURN(std::vector<Sweep> sweeps, ParseSweeps(options.sweeps));
  ASSIGN_OR_RETURN(Variants variants, ListVariants(options.policies, sweeps, site));
  std::vector<Setup> setups;
  std::set<std::string> said;
  for (Variant& variant : variants) {
    Config config = site;
    for (const auto& [key, value] : variant.settings) {
      RETURN_IF_ERROR(config.Override(fmt::format("{}={}", key, value)));
    }
    for (const std::string& warning : Warnings(config)) {
      if (said.insert(warning).second) Remark("warning: " + warning);
    }
    SettingsReader reader(std::move(config));
    cluster::Settings settings = cluster::Settings::Read(reader);
    RETURN_IF_ERROR(reader.status().In(fmt::format("In the variant '{}'", variant.name)));
    if (!setups.empty() && settings.types != setups[0].settings.types) {
      return Error(Code::kInvalid, "The variants must have the same resource types");
    }
    std::erase_if(sweeps, [&](const Sweep& sweep) { return reader.WasRead(sweep.key); });
    setups.push_back({std::move(variant), std::move(settings)});
  }
  if (!sweeps.empty()) {
    return Error(Code::kInvalid, "--sweep {}: that key has no effect on a simulation",
                 sweeps[0].key);
  }
  return setups;
}

}  // namespace heddle::cli

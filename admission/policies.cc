#include "admission/policies.h"

#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "admission/reserve_gate.h"
#include "admission/safe/safe_gate.h"
#include "common/text.h"
#include "scheduler/keys.h"

namespace heddle::admission {
namespace {

using scheduler::AdmissionGate;

struct OpenGate : AdmissionGate {
  explicit OpenGate(const View& /*view*/) {}
};

template <typename Gate>
std::unique_ptr<AdmissionGate> Make(const AdmissionGate::View& view) {
  return std::make_unique<Gate>(view);
}

constexpr auto kPolicies = std::to_array<Policy>({
    {"none", Make<OpenGate>},
    {"static", Make<OpenGate>},  // Each scheduler applies the share, in its own way.
    {"reserve", MakeReserveGate},
    {"safe", MakeSafeGate, true},
});

}  // namespace

Policy ReadPolicy(SettingsReader& reader) {
  const std::string name = ToLower(reader.Get(keys::kAdmissionPolicy));
  const auto* policy = std::ranges::find(kPolicies, name, &Policy::name);
  if (policy != kPolicies.end()) return *policy;
  reader.Reject(keys::kAdmissionPolicy.name,
                fmt::format("'{}' is none of {}", name, fmt::join(PolicyNames(), ", ")));
  return kPolicies.front();
}

std::vector<std::string_view> PolicyNames() {
  std::vector<std::string_view> names(kPolicies.size());
  std::ranges::transform(kPolicies, names.begin(), &Policy::name);
  return names;
}

}  // namespace heddle::admission

#pragma once

#include <string_view>
#include <vector>

#include "common/settings_reader.h"
#include "scheduler/admission_gate.h"

namespace heddle::admission {

struct Policy {
  std::string_view name;
  scheduler::AdmissionGate::Factory make_gate = nullptr;
  // Its gate remembers what a requeued application needs, so a broken standstill stays broken.
  bool breaks_standstills = false;
};

// The one that heddle.admission.policy names.
Policy ReadPolicy(SettingsReader& reader);

std::vector<std::string_view> PolicyNames();

}  // namespace heddle::admission

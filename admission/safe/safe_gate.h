#pragma once

#include <memory>

#include "scheduler/admission_gate.h"

namespace heddle::admission {

// The default policy. An AM starts if that is safe (TaskRoom), if nobody who has waited long is
// passed over (Turns), and if it is expected to get work done sooner (Pacer).
std::unique_ptr<scheduler::AdmissionGate> MakeSafeGate(const scheduler::AdmissionGate::View& view);

}  // namespace heddle::admission

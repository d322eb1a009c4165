#pragma once

#include <memory>

#include "scheduler/admission_gate.h"

namespace heddle::admission {

// Dynamic resource reservation, after Yao and others (IM 2015). docs/admission.md says which parts
// are our reading.
std::unique_ptr<scheduler::AdmissionGate> MakeReserveGate(
    const scheduler::AdmissionGate::View& view);

}  // namespace heddle::admission

// What this machine has for the daemon's use.

#pragma once

#include <cstdint>

namespace heddle::nodemanager {

// The physical memory, or less if a control group limits the daemon.
int64_t MachineMemoryMb();

// The logical processors that it may run on.
int MachineCores();

}  // namespace heddle::nodemanager

#include "nodemanager/hardware.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "nodemanager/runtime/cgroups.h"
#include "nodemanager/runtime/kernel_files.h"

namespace heddle::nodemanager {

int64_t MachineMemoryMb() {
  const int64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(physical, Cgroup::MemoryLimit(kCgroupMounts, ReadKernelFile(kOwnCgroups))) >> 20;
}

int MachineCores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0
             ? CPU_COUNT(&allowed)
             : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

}  // namespace heddle::nodemanager

#include "nodemanager/runtime/memory_watch.h"

#include <algorithm>

#include "common/keys.h"
#include "common/text.h"
#include "nodemanager/runtime/descendants.h"
#include "nodemanager/runtime/kernel_files.h"

namespace heddle::nodemanager {
namespace {

constexpr int64_t kKb = 1 << 10;
constexpr int64_t kMb = 1 << 20;
constexpr size_t kMaxListed = 20;

std::string Read(pid_t pid, const char* name) {
  return ReadKernelFile(fmt::format("/proc/{}/{}", pid, name));
}

std::string Amount(int64_t bytes) {
  const double mb = static_cast<double>(bytes) / kMb;
  return mb < 1024 ? fmt::format("{:.1f} MB", mb) : fmt::format("{:.1f} GB", mb / 1024);
}

std::optional<int64_t> VirtualLimit(const MemoryRules& rules, int64_t size_bytes) {
  if (!rules.virtual_ratio) return std::nullopt;
  return static_cast<int64_t>(static_cast<double>(size_bytes) * *rules.virtual_ratio);
}

// With a tenth to spare.
int64_t FittingMb(int64_t bytes) {
  constexpr int64_t kStepMb = 256;
  return ((bytes + bytes / 10) / kMb / kStepMb + 1) * kStepMb;
}

}  // namespace

std::optional<ContainerExit> MemoryWatch::Check(int64_t size_bytes) {
  std::vector<Use> uses;
  Use total;
  for (const pid_t pid : Descendants()) {
    const std::string status = Read(pid, "status");
    const Use& use = uses.emplace_back(
        Use{pid, (NumberAfter("RssAnon:", status) + NumberAfter("RssShmem:", status)) * kKb,
            NumberAfter("VmSize:", status) * kKb, Truncate(Read(pid, "cmdline"), 200)});
    total.physical_bytes += use.physical_bytes;
    total.virtual_bytes += use.virtual_bytes;
  }
  // To share out pages the kernel must walk them all, so it is asked only if that could matter.
  if (total.physical_bytes > size_bytes) {
    for (Use& use : uses) {
      const std::string pages = Read(use.pid, "smaps_rollup");
      if (pages.empty()) continue;
      const int64_t share =
          (NumberAfter("Pss_Anon:", pages) + NumberAfter("Pss_Shmem:", pages)) * kKb;
      total.physical_bytes += share - std::exchange(use.physical_bytes, share);
    }
  }
  latest_ = std::move(uses);
  total_ = total;

  const int64_t physical_excess = rules_.checks_physical ? total.physical_bytes - size_bytes : 0;
  const std::optional<int64_t> virtual_limit = VirtualLimit(rules_, size_bytes);
  const int64_t virtual_excess = virtual_limit ? total.virtual_bytes - *virtual_limit : 0;
  const bool is_over = physical_excess > 0 || virtual_excess > 0;
  if (!std::exchange(was_over_, is_over) || !is_over) return std::nullopt;
  if (physical_excess > 0) {
    return ContainerExit{
        ContainerExit::kOverPhysicalMemory,
        Describe("PHYSICAL", physical_excess, total.physical_bytes, size_bytes) +
            fmt::format("That was its peak. A size of {} MB would have fitted it.\n",
                        FittingMb(total.physical_bytes)) +
            ListProcesses()};
  }
  return ContainerExit{
      ContainerExit::kOverVirtualMemory,
      Describe("VIRTUAL", virtual_excess, total.physical_bytes, size_bytes) +
          fmt::format("Address space counts only because {} is true.\n", keys::kVirtualCheck.name) +
          ListProcesses()};
}

ContainerExit MemoryWatch::OnRunOut(int64_t size_bytes) const {
  const int64_t peak = HardLimit(size_bytes);
  return {
      ContainerExit::kOverPhysicalMemory,
      Describe("PHYSICAL", peak - size_bytes, peak, size_bytes) +
          fmt::format("The kernel stopped it at that peak, so it needs a size of at least {} MB.\n",
                      FittingMb(peak)) +
          ListProcesses()};
}

// Spark looks for the words about usage.
std::string MemoryWatch::Describe(const char* kind, int64_t excess_bytes, int64_t physical_bytes,
                                  int64_t size_bytes) const {
  const std::optional<int64_t> virtual_limit = VirtualLimit(rules_, size_bytes);
  const std::string address_space =
      virtual_limit ? fmt::format("; {} of {} virtual memory used", Amount(total_.virtual_bytes),
                                  Amount(*virtual_limit))
                    : "";
  return fmt::format(
      "Container [pid={},containerID={}] is running {}B beyond the '{}' memory limit. Current "
      "usage: {} of {} physical memory used{}. Killing container.\n",
      leader_, container_, excess_bytes, kind, Amount(physical_bytes), Amount(size_bytes),
      address_space);
}

std::string MemoryWatch::ListProcesses() const {
  std::vector<Use> largest = latest_;
  std::ranges::sort(largest, std::greater(), &Use::physical_bytes);
  largest.resize(std::min(largest.size(), kMaxListed));
  std::string text = largest.empty() ? "" : "Its processes, when last measured:\n";
  for (Use& use : largest) {
    std::ranges::replace_if(
        use.command, [](unsigned char byte) { return byte < ' '; }, ' ');
    text += fmt::format("{:>10}  {}  {}\n", Amount(use.physical_bytes), use.pid, Trim(use.command));
  }
  return text;
}

}  // namespace heddle::nodemanager

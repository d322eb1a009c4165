#pragma once

#include <string>
#include <vector>

#include "common/settings_reader.h"
#include "simulator/input/input.h"
#include "support/support.h"

namespace heddle::simulator {

// Reads files that the test writes, on a site that has GPUs.
class InputTest : public testing::Test {
 protected:
  static constexpr int kGpu = 2;

  InputTest() {
    const Config config = ConfigOf(folder, {{"yarn.resource-types", "yarn.io/gpu"}});
    SettingsReader reader(config);
    types = ResourceTypes::Read(reader);
  }

  Result<Workload> ReadFiles(const std::vector<fs::path>& files, uint64_t seed = 1) {
    warnings.clear();
    return ReadWorkload(files, types, seed, warnings);
  }

  Result<Workload> Read(const fs::path& name, std::string_view text, uint64_t seed = 1) {
    return ReadFiles({folder.Write(name, text)}, seed);
  }

  // An empty workload, and a failed test, if it cannot be read.
  static Workload Must(const Result<Workload>& workload) {
    EXPECT_OK(workload);
    return workload.ok() ? *workload : Workload();
  }

  // All that matters of each job, as a line.
  static std::vector<std::string> Describe(const std::vector<Job>& jobs) {
    std::vector<std::string> lines;
    for (const Job& job : jobs) {
      std::string& line =
          lines.emplace_back(fmt::format("{} @{}", job.name, job.submit_at.count()));
      for (const Stage& stage : job.stages) {
        line += fmt::format(" {}x{}:{} {}ms", stage.count, stage.size.memory_mb(),
                            stage.size.vcores(), stage.mean.count());
      }
    }
    return lines;
  }

  static auto Faults(std::string_view words) { return Fails(Code::kInvalid, std::string(words)); }

  TempFolder folder;
  ResourceTypes types;
  std::vector<std::string> warnings;
};

}  // namespace heddle::simulator

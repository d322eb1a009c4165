#pragma once

#include <map>
#include <memory>
#include <optional>

#include "simulator/input/generators.h"
#include "simulator/input/traces/reader.h"

namespace heddle::simulator {

// The trace files that share one set of options. Those of one format make one trace.
class TraceSet {
 public:
  // Both must outlive the set. A format's keys are taken from `options` with its first file, so
  // the caller checks `options` after the last Add().
  TraceSet(Fields& options, const Context& context);

  Status Add(const Source& source);
  // A file, or the traces in a folder and below it.
  Status Add(const fs::path& path);

  Status MoveTo(Draft& draft);

 private:
  struct Trace {
    std::unique_ptr<TraceReader> reader;
    Draft draft;
  };

  Status AddFolder(const fs::path& folder);
  Status MoveJobs(size_t format, std::vector<Job>& jobs, Draft& draft) const;

  Fields& options_;
  const Context& context_;
  std::optional<size_t> format_;  // Formats are known by their positions in a table.
  double speed_up_ = 1;
  size_t first_ = kMaxJobs;
  Recipe<Job> overrides_;
  std::map<size_t, Trace> traces_;
};

}  // namespace heddle::simulator

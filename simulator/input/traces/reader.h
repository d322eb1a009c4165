// The formats of trace. docs/workloads.md says how each becomes jobs.

#pragma once

#include <memory>

#include "simulator/input/draft.h"
#include "simulator/input/fields.h"
#include "simulator/input/source.h"

namespace heddle::simulator {

// Reads the files of one trace, in any order. Jobs keep the trace's own clock.
class TraceReader {
 public:
  virtual ~TraceReader() = default;

  virtual Status Read(const Source& source, Draft& draft) = 0;

  // Adds the jobs that no one file could give.
  virtual Status Finish(Draft&) { return {}; }
};

// Each takes its own keys from `options`. `context` must outlive the reader.
std::unique_ptr<TraceReader> MakeGoogleReader(Fields& options, const Context& context);
std::unique_ptr<TraceReader> MakeHistoryReader(Fields& options, const Context& context);
std::unique_ptr<TraceReader> MakeRumenReader(Fields& options, const Context& context);
std::unique_ptr<TraceReader> MakeSlsReader(Fields& options, const Context& context);
std::unique_ptr<TraceReader> MakeSwimReader(Fields& options, const Context& context);

inline constexpr size_t kSwimColumns = 6;
inline constexpr size_t kGoogleJobColumns = 8;
inline constexpr size_t kGoogleTaskColumns = 13;

// Gathers tasks whose run times are known into a stage, which has the size of the largest.
class RecordedStage {
 public:
  Status Add(const Resources& size, Duration time, int count = 1);

  bool mixed_sizes() const { return mixed_sizes_; }

  // Adds nothing if there was no task.
  void MoveTo(Job& job);

 private:
  Stage stage_{.size = {}};
  bool mixed_sizes_ = false;
};

}  // namespace heddle::simulator

#include "simulator/input/traces/trace_set.h"

#include <algorithm>
#include <array>

#include "common/text.h"
#include "simulator/input/job_blocks.h"
#include "simulator/input/traces/rows.h"

namespace heddle::simulator {
namespace {

bool IsJson(const Source& source) {
  return Trim(source.text).substr(0, 1).find_first_of("{[/") == 0;
}

// Whether it is JSON with one of `keys`. Quotes inside strings are escaped, so they do not match.
bool HasKey(const Source& source, std::initializer_list<std::string_view> keys) {
  const std::string_view text = source.text;
  return IsJson(source) && std::ranges::any_of(keys, [&](std::string_view key) {
           const size_t at = text.find(fmt::format("\"{}\"", key));
           return at != std::string_view::npos &&
                  Trim(text.substr(at + key.size() + 2)).starts_with(':');
         });
}

bool IsSls(const Source& source) {
  return HasKey(source, {"job.start.ms", "job.tasks", "num.nodes", "rack"});
}

bool IsRumen(const Source& source) { return HasKey(source, {"mapTasks"}); }

bool IsHistory(const Source& source) { return HasKey(source, {"applications"}); }

bool IsNumber(std::string_view cell) { return ParseDouble(cell).has_value(); }

// These two forgive one bad cell, so that the reader can name it.

bool IsSwim(const Source& source) {
  const std::optional<Row> row = FirstRow(source);
  if (!row || !row->Has(kSwimColumns)) return false;
  const auto numbers = std::count_if(row->cells.begin() + 1, row->cells.end(), IsNumber);
  // Google's machine_events also have four, but begin with a time.
  return numbers == 5 || (numbers == 4 && !IsNumber(row->cells[0]));
}

bool IsGoogle(const Source& source) {
  const std::optional<Row> row = FirstRow(source);
  return row && (row->Has(kGoogleTaskColumns) || row->Has(kGoogleJobColumns)) &&
         row->cells[1].size() <= 1 && (IsNumber(row->cells[0]) || IsNumber(row->cells[2])) &&
         !IsSwim(source);
}

struct Format {
  std::string_view name;
  bool (*recognizes)(const Source&);
  std::unique_ptr<TraceReader> (*make_reader)(Fields&, const Context&);
  bool counts_from_start;  // If not, the run starts with its first job.
};

constexpr std::array<Format, 5> kFormats = {{
    {"sls", IsSls, MakeSlsReader, true},
    {"rumen", IsRumen, MakeRumenReader, false},
    {"history", IsHistory, MakeHistoryReader, false},
    {"swim", IsSwim, MakeSwimReader, true},
    {"google", IsGoogle, MakeGoogleReader, false},
}};

std::vector<size_t> LikelyFormats(const Source& source) {
  std::vector<size_t> formats;
  for (size_t i = 0; i < kFormats.size(); ++i) {
    if (kFormats[i].recognizes(source)) formats.push_back(i);
  }
  return formats;
}

Result<size_t> FormatOf(const Source& source) {
  const std::vector<size_t> formats = LikelyFormats(source);
  if (formats.size() == 1) return formats.front();
  if (!formats.empty()) {
    return Error(Code::kInvalid, "{}: it could be {} or {}; set `format` under [[traces]]",
                 source.name, kFormats[formats[0]].name, kFormats[formats[1]].name);
  }
  if (Trim(source.text).empty()) return Error(Code::kInvalid, "{}: it is empty", source.name);
  const std::optional<Row> row = IsJson(source) ? std::nullopt : FirstRow(source);
  if (row && row->cells.size() > 2) {
    return Error(Code::kInvalid,
                 "{}: this row, of {} columns, is not like SWIM's (a name and five numbers), nor "
                 "like Google's task_events ({} columns) or job_events ({})",
                 source.At(row->line), row->cells.size(), kGoogleTaskColumns, kGoogleJobColumns);
  }
  return Error(Code::kInvalid,
               "{}: it is not an SLS, Rumen, SWIM or Google 2011 trace, nor the output of `heddle "
               "app list --json`",
               source.name);
}

}  // namespace

TraceSet::TraceSet(Fields& options, const Context& context) : options_(options), context_(context) {
  std::vector<std::string_view> names;
  for (const Format& format : kFormats) names.push_back(format.name);
  if (options.Find("format")) format_ = options.Choose("format", names);
  options.Read("speed_up", Scale::Real(1e-6, 1e9), speed_up_);
  options.Read("first", Scale::Whole(1, kMaxJobs), first_);
  overrides_ = ReadCommonJobKeys(options, context.types);
}

Status TraceSet::Add(const Source& source) {
  ASSIGN_OR_RETURN(const size_t format, format_ ? *format_ : FormatOf(source));
  Trace& trace = traces_[format];
  if (!trace.reader) trace.reader = kFormats[format].make_reader(options_, context_);
  return trace.reader->Read(source, trace.draft);
}

Status TraceSet::Add(const fs::path& path) {
  if (std::error_code error; fs::is_directory(path, error)) return AddFolder(path);
  ASSIGN_OR_RETURN(const Source source, Source::Read(path));
  return Add(source);
}

Status TraceSet::AddFolder(const fs::path& folder) {
  for (const std::string& name : ListFolder(folder)) {
    if (name.starts_with('.')) continue;
    const fs::path path = folder / name;
    std::error_code error;
    if (fs::is_directory(fs::symlink_status(path, error))) {
      RETURN_IF_ERROR(AddFolder(path));
    } else if (fs::is_regular_file(path, error)) {
      ASSIGN_OR_RETURN(const Source source, Source::Read(path));
      if (LikelyFormats(source).empty()) {
        context_.doubts.Add(source.name, "a file that is no trace is passed over");
      } else {
        RETURN_IF_ERROR(Add(source));
      }
    }
  }
  return {};
}

Status TraceSet::MoveTo(Draft& draft) {
  for (auto& [format, trace] : traces_) {
    RETURN_IF_ERROR(trace.reader->Finish(trace.draft));
    RETURN_IF_ERROR(MoveJobs(format, trace.draft.workload.jobs, draft));
    for (const NodeGroup& group : trace.draft.workload.nodes)
      RETURN_IF_ERROR(draft.AddNodes(group));
    if (draft.default_nodes.empty()) draft.default_nodes = trace.draft.default_nodes;
  }
  return {};
}

Status TraceSet::MoveJobs(size_t format, std::vector<Job>& jobs, Draft& draft) const {
  if (jobs.empty()) return {};
  std::ranges::stable_sort(jobs, {}, &Job::submit_at);
  jobs.resize(std::min(jobs.size(), first_));
  const Duration start = kFormats[format].counts_from_start ? Duration() : jobs.front().submit_at;
  Random random(context_.seed, "trace " + jobs.front().name);
  for (Job& job : jobs) {
    const auto after_ms = static_cast<double>((job.submit_at - start).count());
    ASSIGN_OR_RETURN(job.submit_at, ArrivalAt(after_ms / speed_up_));
    for (Job& child : job.children) {
      child = overrides_.Apply(std::move(child), random);
      RETURN_IF_ERROR(draft.Count(child));
    }
    RETURN_IF_ERROR(draft.AddJob(overrides_.Apply(std::move(job), random)));
  }
  return {};
}

}  // namespace heddle::simulator

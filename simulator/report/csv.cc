#include "simulator/report/csv.h"

#include "common/text.h"
#include "simulator/report/words.h"

namespace heddle::simulator {
namespace {

std::string Number(Figure figure) { return figure ? fmt::format("{}", Rounded(*figure)) : ""; }

std::string SecondsField(std::optional<Duration> time) {
  return time ? Number(Seconds(*time)) : "";
}

}  // namespace

std::string RunsCsv(const Comparison& comparison) {
  std::string text = "workload,variant,seed,deadlocked";
  for (const NamedFigure& figure : kFigures) text += fmt::format(",{}", figure.name);
  text += ",first_refusal\n";
  for (const Variant& variant : comparison.variants) {
    for (const auto& [seed, run] : variant.runs) {
      text += fmt::format("{},{},{},{}", CsvField(comparison.workload), CsvField(variant.name),
                          seed, run.figures.deadlock_at_s.has_value());
      for (const NamedFigure& figure : kFigures) text += "," + Number(run.figures.*figure.field);
      const auto refused = run.first_losses.find(JobResult::End::kRefused);
      text += fmt::format(",{}\n",
                          refused == run.first_losses.end() ? "" : CsvField(refused->second.why));
    }
  }
  return text;
}

std::string JobsCsv(const Comparison& comparison) {
  std::string text =
      "variant,seed,job,user,queue,end,submitted_s,started_s,ended_s,alone_s,attempts,why\n";
  for (const Variant& variant : comparison.variants) {
    for (const auto& [seed, run] : variant.runs) {
      for (const JobResult& job : run.jobs) {
        text += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", CsvField(variant.name), seed,
                            CsvField(job.name), CsvField(job.user), CsvField(job.queue),
                            Name(job.end), SecondsField(job.submitted), SecondsField(job.started),
                            SecondsField(job.ended), SecondsField(job.alone), job.attempts,
                            CsvField(job.why));
      }
    }
  }
  return text;
}

std::string CsvField(std::string_view text) {
  std::string field = Trim(text).find_first_of("=+-@") == 0 ? "'" : "";
  for (const char byte : text) field.append(byte == '"' ? 2 : 1, byte);
  // Some spreadsheets also split at a semicolon or a tab.
  return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

}  // namespace heddle::simulator

#include "cli/sim/command.h"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "cli/output.h"
#include "cli/sim/output_file.h"
#include "cli/sim/runner.h"
#include "cli/sim/variants.h"
#include "common/text.h"
#include "simulator/report/csv.h"
#include "simulator/report/html/page.h"
#include "simulator/report/json.h"
#include "simulator/report/table.h"
#include "simulator/report/verdict.h"
#include "simulator/report/words.h"

namespace heddle::cli {
namespace {

using simulator::Comparison;

Status CheckOutputs(const SimOptions& options) {
  std::vector<fs::path> taken = options.files;
  for (const fs::path& path : {options.html, options.jobs_csv}) {
    if (path.empty()) continue;
    RETURN_IF_ERROR(CheckOutputFile(path, taken));
    taken.push_back(path);
  }
  return {};
}

// Variants often lose the same jobs for the same reason, which is then said once.
void PrintLosses(const Comparison& comparison) {
  using Loss = std::pair<std::string, std::vector<std::string>>;  // What, and in which variants.
  std::vector<Loss> losses;
  for (const simulator::Variant& variant : comparison.variants) {
    for (const std::string& line : Losses(variant)) {
      auto known = std::ranges::find(losses, line, &Loss::first);
      if (known == losses.end()) known = losses.insert(known, {line, {}});
      known->second.push_back(variant.name);
    }
  }
  for (const auto& [line, names] : losses) {
    const bool in_all = names.size() == comparison.variants.size();
    Print(Harmless(in_all ? line : fmt::format("{}: {}", Join(names, ", "), line)) + "\n\n");
  }
}

void PrintSummary(const Comparison& comparison) {
  Print(Harmless(fmt::format("Simulated {}: {}", comparison.workload, Setting(comparison))) +
        "\n\n");
  std::vector<std::vector<std::string>> rows = Table(comparison, simulator::Columns::kFew);
  for (std::string& heading : rows[0]) {
    for (char& letter : heading) letter = static_cast<char>(std::toupper(letter));
  }
  PrintTable(rows);
  Print("\n");
  PrintLosses(comparison);
  Print(Harmless(Verdict(comparison)) + "\n");
}

}  // namespace

Status RunSimulations(const SimOptions& options) {
  RETURN_IF_ERROR(CheckOutputs(options));
  ASSIGN_OR_RETURN(const std::vector<Setup> setups, ReadSetups(options));
  ASSIGN_OR_RETURN(const Comparison comparison, RunAll(setups, options));
  // The files come first, as a reader of stdout that stops early ends this process.
  Status written;
  if (!options.jobs_csv.empty()) written = WriteOutputFile(options.jobs_csv, JobsCsv(comparison));
  if (written.ok() && !options.html.empty()) {
    written = WriteOutputFile(options.html, simulator::html::Page(comparison));
  }
  if (options.json) {
    PrintJson(ToJson(comparison));
  } else if (options.csv) {
    Print(Harmless(RunsCsv(comparison), true));
  } else {
    PrintSummary(comparison);
  }
  return written;
}

}  // namespace heddle::cli

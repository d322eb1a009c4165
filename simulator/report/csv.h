// Tables for spreadsheets and scripts. A figure that a run or a job does not have is left empty.

#pragma once

#include <string>
#include <string_view>

#include "simulator/report/comparison.h"

namespace heddle::simulator {

// A row for each run.
std::string RunsCsv(const Comparison& comparison);

// A row for each job that the runs have kept.
std::string JobsCsv(const Comparison& comparison);

// `text` as one field. What a spreadsheet would take for a formula gets an apostrophe first.
std::string CsvField(std::string_view text);

}  // namespace heddle::simulator

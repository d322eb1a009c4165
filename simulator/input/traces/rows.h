// Traces that have a row on each line.

#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "simulator/input/draft.h"
#include "simulator/input/scale.h"
#include "simulator/input/source.h"

namespace heddle::simulator {

struct Row {
  // Whether it has that many cells, or more that are empty.
  bool Has(size_t columns) const;
  // A fault is named by `name`.
  Result<double> Number(size_t column, std::string_view name, const Scale& scale) const;

  int line = 0;
  std::vector<std::string_view> cells;  // Trimmed and unquoted.
};

// Visits the rows of data, and adds the file and line to a failure. Cells are parted by tabs,
// semicolons, commas or spaces, as in the first row. Blank rows and # comments are passed over, as
// are headings: rows with no number that come before the data.
Status ForEachRow(const Source& source, Doubts& doubts,
                  const std::function<Status(const Row&)>& visit);

std::optional<Row> FirstRow(const Source& source);

}  // namespace heddle::simulator

#include "simulator/input/traces/rows.h"

#include <algorithm>

#include "common/text.h"

namespace heddle::simulator {
namespace {

// No format has nearly as many. The rest of a longer row stays in its last cell.
constexpr size_t kMaxCells = 64;

// Takes what comes before the first of `separators` off `text`, and the separator too.
std::string_view Take(std::string_view& text, std::string_view separators) {
  const auto* const end = std::ranges::find_first_of(text, separators);
  const std::string_view piece(text.begin(), end);
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

std::string_view Unquote(std::string_view cell) {
  cell = Trim(cell);
  const bool quoted = cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"');
  return quoted ? Trim(cell.substr(1, cell.size() - 2)) : cell;
}

class RowReader {
 public:
  explicit RowReader(const Source& source) : rest_(source.text) {}

  // The next row of data, or null. It lasts until the next call.
  const Row* Next() {
    while (!rest_.empty()) {
      const std::string_view line = TakeLine();
      if (Trim(line).starts_with('#')) continue;
      if (!in_data_) separator_ = SeparatorOf(Trim(line));
      SplitCells(line);
      if (row_.Has(0)) continue;
      in_data_ = in_data_ || std::ranges::any_of(row_.cells, [](std::string_view cell) {
                   return ParseDouble(cell).has_value();
                 });
      if (in_data_) return &row_;
      heading_line_ = row_.line;
    }
    return nullptr;
  }

  int heading_line() const { return heading_line_; }

 private:
  static std::string_view SeparatorOf(std::string_view line) {
    for (const std::string_view separator : {"\t", ";", ","}) {
      if (line.find(separator) != std::string_view::npos) return separator;
    }
    return " ";
  }

  std::string_view TakeLine() {
    ++row_.line;
    const std::string_view before = rest_;
    const std::string_view line = Take(rest_, "\r\n");
    if (before.substr(line.size()).starts_with("\r\n")) rest_.remove_prefix(1);
    return line;
  }

  void SplitCells(std::string_view line) {
    row_.cells.clear();
    const bool ends_empty = line.ends_with(separator_);
    while (!line.empty() && row_.cells.size() < kMaxCells) {
      const std::string_view cell = Take(line, separator_);
      if (!cell.empty() || separator_ != " ") row_.cells.push_back(Unquote(cell));
    }
    if (ends_empty || !line.empty()) row_.cells.push_back(line);
  }

  std::string_view rest_;
  std::string_view separator_;
  bool in_data_ = false;
  int heading_line_ = 0;
  Row row_;
};

}  // namespace

bool Row::Has(size_t columns) const {
  return cells.size() >= columns &&
         std::all_of(cells.begin() + static_cast<ptrdiff_t>(columns), cells.end(),
                     [](std::string_view cell) { return cell.empty(); });
}

Result<double> Row::Number(size_t column, std::string_view name, const Scale& scale) const {
  Result<double> number = scale.Read(cells[column]);
  if (number.ok()) return number;
  return number.status().In(fmt::format("column {} ({})", column + 1, name));
}

Status ForEachRow(const Source& source, Doubts& doubts,
                  const std::function<Status(const Row&)>& visit) {
  RowReader reader(source);
  while (const Row* row = reader.Next()) {
    if (const Status status = visit(*row); !status.ok()) return status.In(source.At(row->line));
  }
  if (reader.heading_line() > 0) {
    doubts.Add(source.At(reader.heading_line()),
               "a heading is passed over, and the columns are taken in the format's own order");
  }
  return {};
}

std::optional<Row> FirstRow(const Source& source) {
  RowReader reader(source);
  const Row* row = reader.Next();
  return row == nullptr ? std::nullopt : std::optional(*row);
}

}  // namespace heddle::simulator

#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include <absl/strings/ascii.h>

#include "common/config.h"
#include "common/files.h"
#include "common/text.h"
#include "rpc/convert.h"
#include "rpc/net/worker_pool.h"

namespace heddle::cli {
namespace {

size_t Width(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string Cut(const std::string& text, size_t width) {
  size_t end = 0;
  while (end < text.size() && ((text[end] & 0xC0) == 0x80 || width-- > 0)) ++end;
  return text.substr(0, end);
}

// The parameters of an SGR sequence, or null.
const char* StyleOf(const Rows& rows, const std::vector<std::string>& row, size_t column) {
  static const std::map<std::string_view, const char*> kColours = {
      {"RUNNING", "32"},  {"SUCCEEDED", "32"}, {"ACCEPTED", "33"}, {"HELD", "33"},
      {"CORDONED", "33"}, {"DRAINING", "33"},  {"STOPPED", "33"},  {"FAILED", "31"},
      {"KILLED", "31"},   {"LOST", "31"},      {"UNHEALTHY", "31"}};
  const bool has_heads = std::ranges::none_of(rows[0][0], absl::ascii_islower);
  if (has_heads && &row == rows.data()) return "1";
  const std::string head = ToLower(has_heads ? rows[0][column] : row[0]);
  const auto colour = kColours.find(row[column]);
  return (head == "state" || head == "result") && colour != kColours.end() ? colour->second
                                                                           : nullptr;
}

void Write(int fd, std::string_view text) {
  if (const Status status = WriteAll(fd, text); !status.ok() && fd == STDOUT_FILENO) {
    Remark(status.In("stdout").message());
    std::_Exit(EXIT_FAILURE);
  }
}

std::string RemarkLine(std::string_view text) {
  return fmt::format("heddle: {}\n", Harmless(std::string(text), true));
}

}  // namespace

void Print(std::string_view text) { Write(STDOUT_FILENO, text); }

void Remark(std::string_view text) { Write(STDERR_FILENO, RemarkLine(text)); }

void WriteLater(int fd, std::string text, rpc::Task done) {
  static auto* const kWriter = new rpc::WorkerPool(1);  // Never joined, as it may be stuck.
  kWriter->Post([fd, text = std::move(text), done = std::move(done)]() mutable {
    Write(fd, text);
    rpc::EventLoop::Main().Post(std::move(done));
  });
}

void RemarkLater(std::string_view text) {
  WriteLater(STDERR_FILENO, RemarkLine(text), [] {});
}

void PrintJson(const google::protobuf::Message& message) {
  Print(rpc::ToJson(message, /*is_indented=*/true));
}

void PrintJson(const nlohmann::ordered_json& json) {
  Print(json.dump(1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n");
}

bool IsTerminal() { return isatty(STDOUT_FILENO) == 1; }

std::string FormatTable(const Rows& rows, size_t max_width) {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Width(row[i]));
  }
  const bool has_colour = IsTerminal() && Environment("NO_COLOR").value_or("").empty() &&
                          Environment("TERM").value_or("dumb") != "dumb";
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    size_t room = max_width;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Harmless(Cut(row[i], room));
      const char* style = has_colour ? StyleOf(rows, row, i) : nullptr;
      text += style == nullptr ? cell : fmt::format("\x1b[{}m{}\x1b[0m", style, cell);
      room -= std::min(room, widths[i] + 2);
      if (room == 0) break;
      if (i + 1 < row.size()) text.append(widths[i] + 2 - Width(cell), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string FormatMemory(int64_t memory_mb) {
  if (memory_mb < 1024) return fmt::format("{} MB", memory_mb);
  const bool is_huge = memory_mb >= 1000 << 10;
  return fmt::format("{:.3g} {}", static_cast<double>(memory_mb) / (is_huge ? 1 << 20 : 1 << 10),
                     is_huge ? "TB" : "GB");
}

std::string FormatSeconds(int64_t seconds) {
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string Harmless(std::string text, bool multiline) {
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '\n' || byte == '\t' ? !multiline : byte < ' ' || byte == 0x7F) text[i] = ' ';
    // U+0080 to U+009F are controls too, and the text may end in the middle of one.
    if (byte == 0xC2 && (i + 1 == text.size() || (text[i + 1] & 0xE0) == 0x80))
      text.erase(i + 1, 1)[i] = ' ';
  }
  return text;
}

}  // namespace heddle::cli

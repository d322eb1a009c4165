#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include <google/protobuf/util/json_util.h>

#include "common/files.h"
#include "common/text.h"
#include "rpc/net/worker_pool.h"

namespace heddle::cli {
namespace {

size_t Width(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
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
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  std::ignore = google::protobuf::util::MessageToJsonString(message, &json, options);
  Print(json);
}

void PrintJson(const nlohmann::ordered_json& json) {
  Print(json.dump(1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n");
}

void PrintTable(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Width(row[i]));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += Harmless(row[i]);
      if (i + 1 < row.size()) line.append(widths[i] - Width(row[i]) + 2, ' ');
    }
    text.append(Trim(line)).push_back('\n');
  }
  Print(text);
}

std::string Harmless(std::string text, bool multiline) {
  const auto is_control = [&](unsigned char byte) {
    return byte == '\n' || byte == '\t' ? !multiline : byte < ' ' || byte == 0x7F;
  };
  std::ranges::replace_if(text, is_control, ' ');
  return text;
}

}  // namespace heddle::cli

// What commands print. Results go to stdout, and remarks to stderr.

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include <google/protobuf/message.h>

#include "rpc/net/event_loop.h"

namespace heddle::cli {

// Unbuffered. If stdout cannot be written, the process says so and exits.
void Print(std::string_view text);

// One line on stderr, after "heddle: ".
void Remark(std::string_view text);

// Writes to stdout or stderr in order, on another thread, and then runs `done` on the main loop.
// A reader that pauses, as a pager does, then holds up neither signals nor heartbeats.
void WriteLater(int fd, std::string text, rpc::Task done);
void RemarkLater(std::string_view text);

// With the field names of the .proto file.
void PrintJson(const google::protobuf::Message& message);

// Bytes that are not UTF-8 are replaced.
void PrintJson(const nlohmann::ordered_json& json);

bool IsTerminal();

using Rows = std::vector<std::vector<std::string>>;

// In aligned columns. On a terminal, unless $NO_COLOR is set, a first row in capitals is bold, and
// states have colours. Cells are made harmless, and lines are cut to `max_width`.
std::string FormatTable(const Rows& rows, size_t max_width = SIZE_MAX);
inline void PrintTable(const Rows& rows) { Print(FormatTable(rows)); }

// "512 MB", "1.5 GB".
std::string FormatMemory(int64_t memory_mb);
// "1:02:03".
std::string FormatSeconds(int64_t seconds);

// `text` without the control characters by which another user's text could drive a terminal.
// Newlines and tabs stay if `multiline`.
std::string Harmless(std::string text, bool multiline = false);

}  // namespace heddle::cli

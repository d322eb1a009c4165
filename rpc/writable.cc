#include "rpc/writable.h"

#include <bit>

#include <google/protobuf/io/coded_stream.h>

namespace heddle::rpc {
namespace {

// A first byte below this gives the sign and the number of bytes that follow.
constexpr int kSmallestInline = -112;
constexpr int kNegativeBase = -120;

}  // namespace

void AppendBigEndian(std::string& out, uint64_t value, int bytes) {
  while (bytes-- > 0) out.push_back(static_cast<char>(value >> (8 * bytes)));
}

void AppendVInt(std::string& out, int64_t value) {
  if (value >= kSmallestInline && value <= 127) return out.push_back(static_cast<char>(value));
  const uint64_t magnitude = value < 0 ? ~value : value;
  const auto bytes = static_cast<int>((std::bit_width(magnitude) + 7) / 8);
  out.push_back(static_cast<char>((value < 0 ? kNegativeBase : kSmallestInline) - bytes));
  AppendBigEndian(out, magnitude, bytes);
}

void AppendText(std::string& out, std::string_view text) {
  AppendVInt(out, std::ssize(text));
  out += text;
}

std::string_view WritableReader::Bytes(uint64_t size) {
  ok_ = ok_ && size <= rest_.size();
  if (!ok_) return "";
  const std::string_view bytes = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return bytes;
}

uint64_t WritableReader::BigEndian(int bytes) {
  uint64_t value = 0;
  for (const char byte : Bytes(bytes)) value = (value << 8) | static_cast<uint8_t>(byte);
  return value;
}

int64_t WritableReader::VInt() {
  const auto first = static_cast<int8_t>(BigEndian(1));
  if (first >= kSmallestInline) return first;
  if (first < kNegativeBase) return static_cast<int64_t>(~BigEndian(kNegativeBase - first));
  return static_cast<int64_t>(BigEndian(kSmallestInline - first));
}

std::string_view WritableReader::Delimited() {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(rest_.data()),
                                               static_cast<int>(rest_.size()));
  uint64_t size = 0;
  ok_ = ok_ && input.ReadVarint64(&size);
  Bytes(input.CurrentPosition());
  return Bytes(size);
}

}  // namespace heddle::rpc

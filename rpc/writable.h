// The encodings of Hadoop's Writable classes, as used in credentials and in the shuffle.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace heddle::rpc {

void AppendVInt(std::string& out, int64_t value);

// A VInt length and the bytes: a Text, or a byte array.
void AppendText(std::string& out, std::string_view text);

// The low `bytes` bytes of `value`, most significant first.
void AppendBigEndian(std::string& out, uint64_t value, int bytes);

// Reads from the front of its input. A read past the end gives a blank and spoils ok() for good, so
// a caller may read a whole record and check once.
class WritableReader {
 public:
  explicit WritableReader(std::string_view input) : rest_(input) {}

  std::string_view Bytes(uint64_t size);
  uint64_t BigEndian(int bytes);
  int64_t VInt();
  std::string_view Text() { return Bytes(VInt()); }

  // A protobuf varint length and the bytes.
  std::string_view Delimited();

  bool ok() const { return ok_; }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace heddle::rpc

#include "nodemanager/logs/tfile.h"

#include <unistd.h>

#include <array>
#include <bit>
#include <vector>

#include <zlib.h>

#include "rpc/writable.h"

namespace heddle::nodemanager {
namespace {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)

constexpr auto kMagic = "\xd1\x11\xd3\x68\x91\xb5\xd7\xb6\x39\xdf\x41\x40\x92\xba\xe1\x50"sv;
constexpr auto kVersion = "\0\1\0\0"sv;
constexpr auto kBlockIndex = "data:BCFile.index"sv;
constexpr size_t kBufferBytes = 256 << 10;
constexpr size_t kMaxStringBytes = 64 << 10;

// The first byte of a number is the number itself, or one of these bases plus its top bits, or
// kLongBase plus the count of bytes that follow.
constexpr int kSmallest = -32;
constexpr int kLongBase = -129;
struct Form {
  int base;
  int top_limit;
};
constexpr std::array<Form, 3> kForms = {{{-52, 20}, {-88, 16}, {-112, 8}}};

std::string Number(int64_t value) {
  if (value >= kSmallest && value < 128) return {static_cast<char>(value)};
  std::string text;
  for (int bytes = 1; const auto& [base, limit] : kForms) {
    if (const int64_t top = value >> (8 * bytes); top >= -limit && top < limit) {
      text.push_back(static_cast<char>(base + top));
      rpc::AppendBigEndian(text, value, bytes);
      return text;
    }
    ++bytes;
  }
  const auto bytes =
      static_cast<int>(std::bit_width(static_cast<uint64_t>(value < 0 ? ~value : value)) / 8 + 1);
  text.push_back(static_cast<char>(kLongBase + bytes));
  rpc::AppendBigEndian(text, value, bytes);
  return text;
}

std::string Sized(std::string_view bytes) { return Number(std::ssize(bytes)).append(bytes); }

struct Region {
  std::string Encode() const { return Number(offset) + Number(stored_bytes) + Number(raw_bytes); }

  int64_t offset = 0;
  int64_t stored_bytes = 0;
  int64_t raw_bytes = 0;
};

// A read past the end, or of damaged data, gives less and spoils ok() for good.
class BlockReader {
 public:
  BlockReader(const UniqueFd& file, Region region, std::string_view codec)
      : file_(file), left_(region), inflates_(codec == "gz"), ok_(inflates_ || codec == "none") {
    inflateInit(&stream_);
  }
  BlockReader(const BlockReader&) = delete;
  BlockReader& operator=(const BlockReader&) = delete;
  ~BlockReader() { inflateEnd(&stream_); }

  std::string Bytes(size_t size) {
    while (ok_ && buffer_.size() - used_ < size) Fill();
    std::string bytes = buffer_.substr(used_, size);
    used_ += bytes.size();
    left_.raw_bytes -= std::ssize(bytes);
    return bytes;
  }

  int64_t Number() {
    const auto first = static_cast<int8_t>(Bytes(1)[0]);
    if (first >= kSmallest) return first;
    const auto after = [this](int64_t top, int bytes) {
      for (const char byte : Bytes(bytes)) top = (top << 8) | static_cast<uint8_t>(byte);
      return top;
    };
    for (int bytes = 1; const auto& [base, limit] : kForms) {
      if (first >= base - limit) return after(first - base, bytes);
      ++bytes;
    }
    return after(static_cast<int8_t>(Bytes(1)[0]), first - kLongBase - 1);
  }

  std::string Sized() {
    const auto size = static_cast<size_t>(Number());
    ok_ = ok_ && size <= kMaxStringBytes;
    return ok_ ? Bytes(size) : "";
  }

  Region ReadRegion() { return {Number(), Number(), Number()}; }
  bool has_more() const { return ok_ && left_.raw_bytes > 0; }
  bool ok() const { return ok_; }

 private:
  void Fill() {
    buffer_.erase(0, std::exchange(used_, 0));
    if (stream_.avail_in == 0) {
      Result<std::string> stored =
          ReadAt(file_, left_.offset, std::clamp<int64_t>(left_.stored_bytes, 0, kBufferBytes));
      input_ = stored.ok() ? std::move(*stored) : "";
      left_.offset += std::ssize(input_);
      left_.stored_bytes -= std::ssize(input_);
      stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
      stream_.avail_in = inflates_ ? input_.size() : 0;
    }
    if (!inflates_) {
      buffer_ += input_;
      ok_ = !input_.empty();
      return;
    }
    const size_t start = buffer_.size();
    buffer_.resize(start + kBufferBytes);
    stream_.next_out = reinterpret_cast<Bytef*>(&buffer_[start]);
    stream_.avail_out = kBufferBytes;
    const int code = inflate(&stream_, Z_NO_FLUSH);
    buffer_.resize(buffer_.size() - stream_.avail_out);
    ok_ = code == Z_OK || (code == Z_STREAM_END && buffer_.size() > start);
  }

  const UniqueFd& file_;
  Region left_;
  bool inflates_;
  bool ok_;
  z_stream stream_{};
  std::string input_;
  std::string buffer_;
  size_t used_ = 0;
};

// A value is chunks, each after its size. That is negative for all but the last.
void ReadRecords(BlockReader& block,
                 const std::function<void(const std::string&, const ValueReader&)>& visit) {
  while (block.has_more()) {
    const std::string key = block.Sized();
    uint64_t left = 0;
    bool is_last = false;
    const ValueReader read = [&](size_t size) {
      std::string bytes;
      while (bytes.size() < size && block.ok() && (left > 0 || !is_last)) {
        if (left == 0) {
          const int64_t mark = block.Number();
          is_last = mark >= 0;
          left = is_last ? mark : 0 - static_cast<uint64_t>(mark);
        }
        const std::string part = block.Bytes(std::min(left, size - bytes.size()));
        left -= part.size();
        bytes += part;
      }
      return bytes;
    };
    visit(key, read);
    while (!read(kBufferBytes).empty()) {
    }
  }
}

}  // namespace

class TFileWriter::Block {
 public:
  Block(const UniqueFd& file, bool compresses) : file_(file), compresses_(compresses) {
    if (compresses) deflateInit(&stream_, Z_DEFAULT_COMPRESSION);
    status = WriteAll(file.get(), std::string(kMagic).append(kVersion));
  }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() { deflateEnd(&stream_); }

  void Add(std::string_view bytes, bool is_last = false) {
    region.raw_bytes += std::ssize(bytes);
    pending_ += bytes;
    if (pending_.size() < kBufferBytes && !is_last) return;
    compresses_ ? Deflate(is_last) : Store(pending_);
    pending_.clear();
  }

  Region region{.offset = kMagic.size() + kVersion.size()};
  Status status;

 private:
  void Deflate(bool is_last) {
    stream_.next_in = reinterpret_cast<Bytef*>(pending_.data());
    stream_.avail_in = pending_.size();
    std::string output(kBufferBytes, '\0');
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(output.data());
      stream_.avail_out = output.size();
      deflate(&stream_, is_last ? Z_FINISH : Z_NO_FLUSH);
      Store({output.data(), output.size() - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

  void Store(std::string_view bytes) {
    region.stored_bytes += std::ssize(bytes);
    if (status.ok()) status = WriteAll(file_.get(), bytes);
  }

  const UniqueFd& file_;
  bool compresses_;
  z_stream stream_{};
  std::string pending_;
};

TFileWriter::TFileWriter(const UniqueFd& file, bool compresses)
    : file_(file), compresses_(compresses), block_(std::make_unique<Block>(file, compresses)) {}

TFileWriter::~TFileWriter() = default;

void TFileWriter::StartRecord(std::string key) {
  if (records_++ == 0) {
    first_key_ = key;
  } else {
    block_->Add(Number(0));
  }
  block_->Add(Sized(key));
  last_key_ = std::move(key);
}

void TFileWriter::AddToValue(std::string_view bytes) {
  if (bytes.empty()) return;
  block_->Add(Number(-std::ssize(bytes)));
  block_->Add(bytes);
}

Status TFileWriter::Finish() {
  block_->Add(Number(0), /*is_last=*/true);
  RETURN_IF_ERROR(block_->status);
  const Region& data = block_->region;
  const std::array<std::pair<std::string_view, std::string>, 3> metas = {{
      {"data:TFile.meta", std::string(kVersion) + Number(records_) + Sized("")},
      {"data:TFile.index", Sized(Sized(first_key_)) + Sized(Sized(last_key_) + Number(records_))},
      {kBlockIndex, Sized(compresses_ ? "gz" : "none") + Number(1) + data.Encode()},
  }};
  const int64_t start = data.offset + data.stored_bytes;
  std::string tail;
  std::string index = Number(metas.size());
  for (const auto& [name, bytes] : metas) {
    index += Sized(name) + Sized("none") +
             Region{start + std::ssize(tail), std::ssize(bytes), std::ssize(bytes)}.Encode();
    tail += bytes;
  }
  rpc::AppendBigEndian(index, start + tail.size(), sizeof(int64_t));
  return WriteAll(file_.get(), tail.append(index).append(kVersion).append(kMagic));
}

Status ReadTFile(const UniqueFd& file,
                 const std::function<void(const std::string&, const ValueReader&)>& visit) {
  Status damage(Code::kFailed, "It is not a whole TFile, with no codec but `none` or `gz`");
  const size_t size = std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0);
  constexpr size_t kEndingBytes = sizeof(int64_t) + kVersion.size() + kMagic.size();
  ASSIGN_OR_RETURN(const std::string ending,
                   ReadAt(file, size - std::min(size, kEndingBytes), kEndingBytes));
  if (!ending.ends_with(kMagic)) return damage;
  const auto offset = static_cast<int64_t>(rpc::WritableReader(ending).BigEndian(sizeof(int64_t)));
  BlockReader metas(file, {offset, static_cast<int64_t>(size)}, "none");
  for (int64_t count = metas.Number(); count > 0 && metas.ok(); --count) {
    const std::string name = metas.Sized();
    const std::string meta_codec = metas.Sized();
    BlockReader index(file, metas.ReadRegion(), meta_codec);
    if (name != kBlockIndex) continue;
    const std::string codec = index.Sized();
    for (int64_t blocks = index.Number(); blocks > 0 && index.ok(); --blocks) {
      BlockReader block(file, index.ReadRegion(), codec);
      ReadRecords(block, visit);
      if (!block.ok()) return damage;
    }
    return index.ok() ? Status() : damage;
  }
  return damage;
}

}  // namespace heddle::nodemanager

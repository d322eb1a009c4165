// Hadoop's TFile: records of a key and a value, in blocks that may be compressed. Both directions
// work in bounded memory.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/files.h"

namespace heddle::nodemanager {

// Writes unsorted records, all in one block. A failure is kept for Finish().
class TFileWriter {
 public:
  // `file` must be empty, and outlive the writer.
  TFileWriter(const UniqueFd& file, bool compresses);
  ~TFileWriter();

  // Ends the record before.
  void StartRecord(std::string key);
  void AddToValue(std::string_view bytes);
  // There must be a record.
  Status Finish();

 private:
  class Block;

  const UniqueFd& file_;
  bool compresses_;
  std::unique_ptr<Block> block_;
  std::string first_key_;
  std::string last_key_;
  int64_t records_ = 0;
};

// Gives the next bytes of a value. Fewer than were asked for come back only at its end.
using ValueReader = std::function<std::string(size_t)>;

// `visit` need not read all of each value.
Status ReadTFile(const UniqueFd& file,
                 const std::function<void(const std::string& key, const ValueReader&)>& visit);

}  // namespace heddle::nodemanager

#include "rpc/store/rocks_store.h"

#include <rocksdb/db.h>
#include <sys/stat.h>

#include <algorithm>

namespace heddle::rpc {
namespace {

// RocksDB 7.8 aborts if it cannot write its own log file, as on a full disk. What matters of its
// faults is in the statuses that it returns.
struct NoLog : rocksdb::Logger {
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

class RocksStore : public Store {
 public:
  RocksStore(fs::path folder, UniqueFd lock, bool syncs)
      : folder_(std::move(folder)), lock_(std::move(lock)), syncs_(syncs) {}

  Status Open() {
    const auto holds_data = [](const std::string& name) {
      return name.ends_with(".log") || name.ends_with(".sst");
    };
    rocksdb::Options options;
    // Given data but no CURRENT file, RocksDB would start afresh and delete it.
    options.create_if_missing = std::ranges::none_of(ListFolder(folder_), holds_data);
    // The default would drop all that follows a damaged write, in silence. Without syncs that is
    // right, as a loss of power may leave holes.
    if (syncs_) options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
    options.write_buffer_size = syncs_ ? 8 << 20 : 512 << 10;  // A node has little to keep.
    options.allow_fallocate = false;
    options.max_file_opening_threads = 1;
    options.info_log = std::make_shared<NoLog>();
    options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
    rocksdb::DB* opened = nullptr;
    RETURN_IF_ERROR(Convert(rocksdb::DB::Open(options, folder_, &opened)));
    db_.reset(opened);
    return {};
  }

  Result<Records> ReadAll() override {
    Records records;
    const std::unique_ptr<rocksdb::Iterator> each(db_->NewIterator({}));
    for (each->SeekToFirst(); each->Valid(); each->Next()) {
      records.emplace_hint(records.end(), each->key().ToString(), each->value().ToString());
    }
    RETURN_IF_ERROR(Convert(each->status()));
    return records;
  }

  Status Write(const Writes& writes) override {
    if (db_ == nullptr) RETURN_IF_ERROR(Open());
    rocksdb::WriteBatch batch;
    for (const auto& [key, value] : writes) {
      RETURN_IF_ERROR(Convert(value ? batch.Put(key, *value) : batch.Delete(key)));
    }
    rocksdb::WriteOptions options;
    options.sync = syncs_;
    Status status = Convert(db_->Write(options, &batch));
    if (!status.ok()) db_.reset();  // It would refuse all later writes.
    return status;
  }

 private:
  static Status Convert(const rocksdb::Status& status) {
    return status.ok() ? Status() : Status(Code::kFailed, status.ToString());
  }

  const fs::path folder_;
  const UniqueFd lock_;
  const bool syncs_;
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace

Result<std::unique_ptr<Store>> OpenRocksStore(const fs::path& folder, Outlives outlives) {
  RETURN_IF_ERROR(MakeTrustedFolder(folder));
  ASSIGN_OR_RETURN(UniqueFd lock, LockFolder(folder));
  if (fchmod(lock.get(), S_IRWXU) != 0) return ErrnoError("keep others out of " + folder.string());
  auto store =
      std::make_unique<RocksStore>(folder, std::move(lock), outlives == Outlives::kPowerLoss);
  if (const Status status = store->Open(); !status.ok()) {
    return Error(Code::kFailed,
                 "The store in {} does not open: {}. If it is damaged, restore it from a copy, or "
                 "move it away to start with no applications",
                 folder.string(), status.message());
  }
  return std::unique_ptr<Store>(std::move(store));
}

}  // namespace heddle::rpc

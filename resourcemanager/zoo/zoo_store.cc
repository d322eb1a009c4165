#include "resourcemanager/zoo/zoo_store.h"

#include <thread>

#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "proto/heddle/store.pb.h"

namespace heddle::resourcemanager {
namespace {

using Op = ZooSession::Op;

constexpr size_t kOverheadBytes = 4096;  // Of a write, beside its records.
constexpr size_t kOpBytes = 1024;  // Of a record, for its path, its ACL and its key in the ring.
constexpr Duration kRetryInterval{20};
constexpr int kMaxTries = 5;

// A node's key has the name that it chose.
std::string PathOf(const std::string& key) {
  return "records/" + boost::urls::encode(key, boost::urls::unreserved_chars + ':');
}

std::string SlotOf(int64_t change) {
  return fmt::format("changes/{}", change % ZooStore::kRingSize);
}

// What is in the places of `count` changes from `first`. An empty place has a negative number.
Result<std::vector<store::Change>> ReadRing(const ZooSession& session, int64_t first,
                                            int64_t count) {
  std::vector<std::string> paths;
  for (int64_t change = first; change < first + count; ++change) paths.push_back(SlotOf(change));
  ASSIGN_OR_RETURN(const auto nodes, session.Get(paths));
  std::vector<store::Change> changes;
  for (const std::optional<ZooSession::Node>& node : nodes) {
    if (!changes.emplace_back().ParseFromString(node ? node->data : "")) {
      return Error(
          Code::kFailed,
          "{}: `changes` is damaged. Stop every ResourceManager, and delete the nodes in it",
          session.settings());
    }
  }
  return changes;
}

}  // namespace

Status ZooStore::Fetch(const std::set<std::string>& keys) {
  std::vector<std::string> paths(keys.size());
  std::ranges::transform(keys, paths.begin(), PathOf);
  ASSIGN_OR_RETURN(auto nodes, lease_->session().Get(paths));
  auto key = keys.begin();
  for (std::optional<ZooSession::Node>& node : nodes) {
    if (node) {
      copy_[*key] = std::move(node->data);
    } else {
      copy_.erase(*key);
    }
    ++key;
  }
  return {};
}

// What changes while it reads is put right by following the ring from where that was at first.
Status ZooStore::Reload() {
  next_change_ = -1;
  copy_.clear();
  ASSIGN_OR_RETURN(const auto ring, ReadRing(lease_->session(), 0, kRingSize));
  ASSIGN_OR_RETURN(const std::vector<std::string> names, lease_->session().List("records"));
  std::set<std::string> keys;
  for (const std::string& name : names) {
    if (const auto key = boost::urls::make_pct_string_view(name)) keys.insert(key->decode());
  }
  RETURN_IF_ERROR(Fetch(keys));
  next_change_ = std::ranges::max_element(ring, {}, &store::Change::number)->number() + 1;
  return {};
}

Status ZooStore::CatchUp() {
  if (next_change_ < 0) RETURN_IF_ERROR(Reload());
  std::set<std::string> keys;
  int64_t next = next_change_;
  for (int64_t count = 1; count > 0;) {
    ASSIGN_OR_RETURN(const auto changes, ReadRing(lease_->session(), next, count));
    count = std::min(count * 4, kRingSize);
    for (const store::Change& change : changes) {
      if (change.number() > next) {  // The ring has come round.
        next_change_ = -1;
        return CatchUp();
      }
      if (change.number() < next) {
        count = 0;
        break;
      }
      keys.insert(change.keys().begin(), change.keys().end());
      ++next;
    }
  }
  RETURN_IF_ERROR(Fetch(keys));
  next_change_ = next;
  return {};
}

Result<rpc::Records> ZooStore::ReadAll() {
  RETURN_IF_ERROR(CatchUp());
  return copy_;
}

size_t ZooStore::max_record_bytes() const {
  return lease_->session().settings().max_write_bytes - kOverheadBytes - kOpBytes;
}

Status ZooStore::Write(const rpc::Writes& writes) {
  Part part;
  size_t bytes = 0;
  for (const auto& write : writes) {
    const size_t size = write.second.has_value() ? write.second->size() : 0;
    if (size > max_record_bytes()) {
      return Error(Code::kFailed, "{} has {} bytes, which is too many for ZooKeeper", write.first,
                   size);
    }
    if (bytes + size > max_record_bytes()) {
      RETURN_IF_ERROR(WritePart(std::exchange(part, {})));
      bytes = 0;
    }
    part.push_back(&write);
    bytes += size + kOpBytes;
  }
  return WritePart(part);
}

Status ZooStore::WritePart(const Part& part) {
  for (int tries = 0;; std::this_thread::sleep_for(kRetryInterval)) {
    Status status;
    if (is_in_doubt_) {
      status = lease_->Commit({});  // All that came before this has now happened, or never will.
      if (status.ok()) status = CatchUp();
    }
    if (status.ok()) {
      status = TryToWrite(part);
      ++tries;
    }
    is_in_doubt_ = !status.ok();
    if (status.code() != Code::kUnavailable) return status;
    if (tries == kMaxTries) {
      return Error(Code::kFailed, "{} hangs up on a write. Its jute.maxbuffer may be too low",
                   lease_->session().settings());
    }
  }
}

Status ZooStore::TryToWrite(const Part& part) {
  std::vector<Op> ops;
  store::Change change;
  change.set_number(next_change_);
  for (const auto* write : part) {
    const auto& [key, value] = *write;
    const bool exists = copy_.contains(key);
    if (!value && !exists) continue;
    const Op::Kind put = exists ? Op::kSet : Op::kCreate;
    ops.push_back({value ? put : Op::kDelete, PathOf(key), value.value_or("")});
    change.add_keys(key);
  }
  ops.push_back({next_change_ < kRingSize ? Op::kCreate : Op::kSet, SlotOf(next_change_),
                 change.SerializeAsString()});
  RETURN_IF_ERROR(lease_->Commit(std::move(ops)));
  ++next_change_;
  for (const auto* write : part) {
    if (const std::optional<std::string>& value = write->second) {
      copy_[write->first] = *value;
    } else {
      copy_.erase(write->first);
    }
  }
  return {};
}

}  // namespace heddle::resourcemanager

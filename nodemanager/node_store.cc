#include "nodemanager/node_store.h"

#include <glog/logging.h>

#include "rpc/convert.h"
#include "rpc/reply.h"
#include "rpc/store/rocks_store.h"

namespace heddle::nodemanager {
namespace {

constexpr const char* kHeaderKey = "header";

template <typename Record>
Status Append(std::string_view bytes, std::vector<Record>& records) {
  ASSIGN_OR_RETURN(Record record, rpc::ParseMessage<Record>(bytes));
  records.push_back(std::move(record));
  return {};
}

Status ReadRecord(const std::string& key, std::string_view bytes, NodeStore::Contents& contents) {
  if (key.starts_with("application_")) return Append(bytes, contents.applications);
  if (key.starts_with("container_")) return Append(bytes, contents.containers);
  return key.starts_with("copy_") ? Append(bytes, contents.copies) : Status();
}

}  // namespace

kept::Rights Encode(const Rights& rights) {
  kept::Rights wire;
  if (!rights.is_other()) return wire;
  wire.set_uid(rights.uid);
  wire.set_gid(rights.gid);
  wire.mutable_groups()->Assign(rights.groups.begin(), rights.groups.end());
  return wire;
}

Rights Decode(const kept::Rights& wire) {
  if (!wire.has_uid()) return {};
  return {wire.uid(), wire.gid(), {wire.groups().begin(), wire.groups().end()}};
}

std::string NodeStore::KeyOf(const kept::Application& application) {
  return rpc::FromWire(application.id()).ToString();
}

std::string NodeStore::KeyOf(const kept::Container& container) {
  return rpc::FromWire(container.grant().container_id()).ToString();
}

std::string NodeStore::KeyOf(const kept::Copy& copy) { return "copy_" + copy.folder(); }

Result<NodeStore::Contents> NodeStore::Open(const fs::path& folder, std::string boot_id) {
  boot_id_ = std::move(boot_id);
  ASSIGN_OR_RETURN(store_, rpc::OpenRocksStore(folder, rpc::Outlives::kProcess));
  const Result<rpc::Records> records = store_->ReadAll();
  Result<Contents> contents = records.ok() ? Read(*records) : records.status();
  if (contents.ok()) return contents;
  Close();
  return Error(Code::kFailed,
               "The store in {} cannot be read: {}. Move it away to start with no containers",
               folder.string(), contents.status().message());
}

Result<NodeStore::Contents> NodeStore::Read(const rpc::Records& records) {
  Contents contents;
  if (const auto header = records.find(kHeaderKey); header != records.end()) {
    ASSIGN_OR_RETURN(contents.header, rpc::ParseMessage<kept::Header>(header->second));
  }
  RETURN_IF_ERROR(rpc::CheckVersion(contents.header.version(), kVersion));
  const bool has_rebooted = contents.header.boot_id() != boot_id_;
  if (has_rebooted) contents.header.clear_incarnation();
  for (const auto& [key, bytes] : records) {
    if (has_rebooted) {
      unwritten_[key] = std::nullopt;
    } else {
      RETURN_IF_ERROR(ReadRecord(key, bytes, contents).In(key));
    }
  }
  return contents;
}

Status NodeStore::Put(kept::Header header) {
  header.set_version(kVersion);
  header.set_boot_id(boot_id_);
  return store_ == nullptr ? Status() : Write(kHeaderKey, header.SerializeAsString());
}

Status NodeStore::Write(std::string key, std::optional<std::string> value) {
  const bool was_healthy = unwritten_.empty();
  unwritten_[std::move(key)] = std::move(value);
  Status status = store_->Write(unwritten_).In("The NodeManager cannot store its state");
  if (status.ok()) unwritten_.clear();
  LOG_IF(WARNING, was_healthy && !status.ok()) << status.message();
  return status;
}

}  // namespace heddle::nodemanager

#include "resourcemanager/zoo/session.h"

#include <zookeeper/zookeeper.h>

#include <latch>
#include <memory>

#include "common/keys.h"
#include "common/text.h"
#include "rpc/net/event_loop.h"

namespace heddle::resourcemanager {
namespace {

constexpr Duration kConnectWait{500};

struct Read {
  static void Finish(int code, const char* data, int size, const Stat* stat, const void* context) {
    Read& read = *static_cast<Read*>(const_cast<void*>(context));
    read.code = code;
    if (code == ZOK) {
      read.node = {size > 0 ? std::string(data, size) : "", stat->version, stat->ctime};
    }
    read.done->count_down();
  }

  std::latch* done = nullptr;
  int code = ZOK;
  std::optional<ZooSession::Node> node;
};

}  // namespace

ZooSession::~ZooSession() {
  if (handle_ != nullptr) zookeeper_close(handle_);
}

void ZooSession::Notify(zhandle_t* /*handle*/, int /*type*/, int /*state*/, const char* /*path*/,
                        void* self) {
  auto& session = *static_cast<ZooSession*>(self);
  const std::scoped_lock lock(session.mutex_);
  session.changed_.notify_all();
  session.on_event_();
}

Status ZooSession::Connect() {
  const auto is_connected = [this] { return zoo_state(handle_) == ZOO_CONNECTED_STATE; };
  if (handle_ != nullptr && zoo_state(handle_) == ZOO_AUTH_FAILED_STATE)
    return Convert(ZAUTHFAILED);
  // Only a server tells of an expiry, and one that has lost its data refuses old clients in
  // silence.
  if (handle_ != nullptr && !is_connected() &&
      (is_unrecoverable(handle_) != ZOK || rpc::Now() - last_connected_ > 2 * settings_.timeout)) {
    zookeeper_close(std::exchange(handle_, nullptr));
  }
  if (handle_ == nullptr) {
    zoo_set_debug_level(static_cast<ZooLogLevel>(0));  // Faults are reported through statuses.
    handle_ =
        zookeeper_init(settings_.servers.c_str(), Notify,
                       static_cast<int>(std::min<int64_t>(settings_.timeout.count(), INT32_MAX)),
                       nullptr, this, 0);
    if (handle_ == nullptr)
      return Error(Code::kUnavailable, "Cannot resolve {}", settings_.servers);
    last_connected_ = rpc::Now();
    credentials_added_ = 0;
  }
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, kConnectWait, is_connected)) return Convert(ZCONNECTIONLOSS);
  lock.unlock();
  last_connected_ = rpc::Now();
  // The client takes them only while it has a connection, and then sends them on each later one.
  for (; credentials_added_ < settings_.credentials.size(); ++credentials_added_) {
    const auto& [scheme, secret] = settings_.credentials[credentials_added_];
    const int code = zoo_add_auth(handle_, scheme.c_str(), secret.data(),
                                  static_cast<int>(secret.size()), nullptr, nullptr);
    if (code != ZOK) return Convert(ZCONNECTIONLOSS);
  }
  return {};
}

Duration ZooSession::timeout() const { return Duration(zoo_recv_timeout(handle_)); }

Result<std::vector<std::optional<ZooSession::Node>>> ZooSession::Get(
    std::span<const std::string> paths, bool watch) const {
  std::latch done(std::ssize(paths));
  std::vector<Read> reads(paths.size(), Read{&done});
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::string path = settings_.root + "/" + paths[i];
    const int code = zoo_aget(handle_, path.c_str(), watch ? 1 : 0, Read::Finish, &reads[i]);
    if (code != ZOK) Read::Finish(code, nullptr, 0, nullptr, &reads[i]);
  }
  done.wait();
  std::vector<std::optional<Node>> nodes;
  for (Read& read : reads) {
    if (read.code != ZNONODE) RETURN_IF_ERROR(Convert(read.code));
    nodes.push_back(std::move(read.node));
  }
  return nodes;
}

Result<std::vector<std::string>> ZooSession::List(const std::string& path) const {
  String_vector found{};
  RETURN_IF_ERROR(
      Convert(zoo_get_children(handle_, (settings_.root + "/" + path).c_str(), 0, &found)));
  std::vector<std::string> names(found.data, found.data + found.count);
  deallocate_String_vector(&found);
  return names;
}

Status ZooSession::Commit(std::span<const Op> ops) const {
  return CommitAt(settings_.root, ops, settings_.acl);
}

// `grants` is a copy, as the client wants strings that are not const.
Status ZooSession::CommitAt(const std::string& folder, std::span<const Op> ops,
                            std::vector<ZooSettings::Grant> grants) const {
  std::vector<ACL> entries;
  entries.reserve(grants.size());
  for (ZooSettings::Grant& grant : grants) {
    entries.push_back({grant.rights, {grant.scheme.data(), grant.id.data()}});
  }
  const ACL_vector acl{static_cast<int32_t>(entries.size()), entries.data()};

  std::vector<std::string> paths(ops.size());
  std::vector<zoo_op_t> wire(ops.size());
  for (size_t i = 0; i < ops.size(); ++i) {
    const Op& op = ops[i];
    const char* path = (paths[i] = folder + "/" + op.path).c_str();
    const int size = static_cast<int>(op.data.size());
    switch (op.kind) {
      case Op::kCheck:
        zoo_check_op_init(&wire[i], path, op.version);
        break;
      case Op::kCreate:
      case Op::kCreateEphemeral:
        zoo_create_op_init(&wire[i], path, op.data.data(), size, &acl,
                           op.kind == Op::kCreate ? ZOO_PERSISTENT : ZOO_EPHEMERAL, nullptr, 0);
        break;
      case Op::kSet:
        zoo_set_op_init(&wire[i], path, op.data.data(), size, op.version, nullptr);
        break;
      case Op::kDelete:
        zoo_delete_op_init(&wire[i], path, op.version);
    }
  }
  std::vector<zoo_op_result_t> results(ops.size());
  return Convert(zoo_multi(handle_, static_cast<int>(wire.size()), wire.data(), results.data()));
}

Status ZooSession::MakeFolders(std::span<const std::string> paths) const {
  const auto make = [this](const std::string& folder, const std::string& name) {
    // What is above the root may be another's, in which nothing can be made.
    const std::string path = folder + "/" + name;
    if (zoo_exists(handle_, path.c_str(), 0, nullptr) == ZOK) return Status();
    const Status status =
        CommitAt(folder, {{{Op::kCreate, name}}},
                 path.size() < settings_.root.size() ? settings_.acl_above_root : settings_.acl);
    return status.code() == Code::kAborted ? Status() : status;
  };
  std::string folder;
  for (const std::string& name : Split(settings_.root, '/')) {
    RETURN_IF_ERROR(make(folder, name));
    folder += "/" + name;
  }
  for (const std::string& path : paths) RETURN_IF_ERROR(make(folder, path));
  return {};
}

Status ZooSession::Convert(int code) const {
  switch (code) {
    case ZOK:
      return {};
    case ZCONNECTIONLOSS:
    case ZOPERATIONTIMEOUT:
    case ZSESSIONMOVED:
    case ZMARSHALLINGERROR:  // The client says this when it cannot queue a call.
    case ZTHROTTLEDOP:
      return Error(Code::kUnavailable, "{} is out of reach, or has no quorum", settings_);
    case ZBADVERSION:
    case ZNODEEXISTS:
    case ZNONODE:
    case ZSESSIONEXPIRED:
    case ZINVALIDSTATE:
      return Error(Code::kAborted, "{}: {}", settings_, zerror(code));
    case ZNOAUTH:
    case ZAUTHFAILED:
    case ZINVALIDACL:
      if (!settings_.own_password.empty()) {
        return Error(Code::kDenied,
                     "{}: {}. Copy {} from the ResourceManager that started first, or set {}",
                     settings_, zerror(code), settings_.own_password.string(), keys::kZooAuth.name);
      }
      return Error(Code::kDenied, "{}: {}. Check {} and {}", settings_, zerror(code),
                   keys::kZooAuth.name, keys::kZooAcl.name);
    default:
      return Error(Code::kFailed, "{}: {}", settings_, zerror(code));
  }
}

}  // namespace heddle::resourcemanager

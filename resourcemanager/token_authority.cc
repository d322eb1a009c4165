#include "resourcemanager/token_authority.h"

#include "common/keys.h"
#include "common/text.h"
#include "proto/heddle/node.pb.h"
#include "rpc/convert.h"
#include "rpc/reply.h"
#include "rpc/writable.h"

namespace heddle::resourcemanager {
namespace {

constexpr size_t kKeyBytes = 32;

// Random, so that a token from an earlier run names a key that is plainly unknown.
int32_t FirstKeyId() {
  return static_cast<int32_t>(rpc::WritableReader(rpc::RandomBytes(3)).BigEndian(3));
}

}  // namespace

KeyRing::KeyRing(const store::KeyRing& stored, Duration period, Duration grace,
                 std::function<void()> on_roll)
    : period_(period),
      grace_(grace),
      on_roll_(std::move(on_roll)),
      keys_(stored.secrets().begin(), stored.secrets().end()),
      current_id_(stored.has_current_id() ? stored.current_id() : FirstKeyId()),
      rolled_at_(stored.has_rolled_at() ? Time(Duration(stored.rolled_at())) : rpc::WallClock()) {
  for (const int32_t id : {current_id_, current_id_ + 1})
    keys_.try_emplace(id, rpc::RandomBytes(kKeyBytes));
  // Nobody could get a new token while there was no ResourceManager.
  retired_at_.assign(keys_.size() - 2, rpc::Now());
  timer_.After(std::min(period_, rolled_at_ + period_ - rpc::WallClock()), [this] { Roll(); });
}

store::KeyRing KeyRing::Save() const {
  store::KeyRing stored;
  for (const auto& [id, secret] : keys_) (*stored.mutable_secrets())[id] = secret;
  stored.set_current_id(current_id_);
  stored.set_rolled_at(EpochMs(rolled_at_));
  return stored;
}

void KeyRing::Roll() {
  rolled_at_ = rpc::WallClock();
  keys_[++current_id_ + 1] = rpc::RandomBytes(kKeyBytes);
  retired_at_.push_back(rpc::Now());
  while (retired_at_.front() + grace_ < retired_at_.back()) {
    retired_at_.pop_front();
    keys_.erase(keys_.begin());
  }
  timer_.After(period_, [this] { Roll(); });
  on_roll_();
}

void KeyRing::Sign(const google::protobuf::MessageLite& identifier, const char* kind,
                   const std::string& service, hadoop::Token& token) const {
  identifier.SerializeToString(token.mutable_identifier());
  token.set_password(rpc::HmacSha1(keys_.at(current_id_), token.identifier()));
  token.set_kind(kind);
  token.set_service(service);
}

TokenAuthority::Periods TokenAuthority::Periods::Read(SettingsReader& reader) {
  return {reader.Get(keys::kMasterKeyRoll), reader.Get(keys::kNodeKeyRoll),
          reader.Get(keys::kContainerKeyRoll)};
}

// An AM that is alive calls, and so gets its new token, within the expiry. A container is started
// within its own, and the node then keeps the key of that AM's node token.
TokenAuthority::TokenAuthority(const store::Keys& stored, const Periods& periods,
                               const cluster::Settings& settings, Time start_time,
                               const std::function<void()>& on_change)
    : types_(settings.types),
      start_time_(start_time),
      master_ring_(stored.master(), periods.master, 2 * settings.master_expiry, on_change),
      node_ring_(stored.node(), periods.node, 2 * settings.grant_expiry, on_change),
      container_ring_(stored.container(), periods.container, 2 * settings.grant_expiry, on_change) {
}

store::Keys TokenAuthority::Save() const {
  store::Keys stored;
  *stored.mutable_master() = master_ring_.Save();
  *stored.mutable_node() = node_ring_.Save();
  *stored.mutable_container() = container_ring_.Save();
  return stored;
}

hadoop::Token TokenAuthority::MasterToken(const AttemptId& attempt) const {
  hadoop::AMRMTokenIdentifier identifier;
  *identifier.mutable_app_attempt_id() = rpc::ToWire(attempt);
  identifier.set_key_id(master_ring_.current_id());
  // An AM files a token under its service. With none, a new token replaces the old one.
  hadoop::Token token;
  master_ring_.Sign(identifier, "YARN_AM_RM_TOKEN", "", token);
  return token;
}

void TokenAuthority::SignForNode(const AttemptId& attempt, const cluster::ContainerInfo& container,
                                 hadoop::Token& token) const {
  rpc::Fill(attempt, *node_identifier_.mutable_app_attempt_id());
  rpc::Fill(*container.node, *node_identifier_.mutable_node_id());
  node_identifier_.set_app_submitter(container.user);
  node_identifier_.set_key_id(node_ring_.current_id());
  node_ring_.Sign(node_identifier_, "NMToken", container.node->ToString(), token);
}

void TokenAuthority::Describe(const cluster::ContainerInfo& container,
                              hadoop::ContainerTokenIdentifier& identifier) const {
  rpc::Fill(container.id, *identifier.mutable_container_id());
  identifier.set_nm_host_addr(container.node->ToString());
  identifier.set_app_submitter(container.user);
  rpc::Fill(container.size, types_, *identifier.mutable_resource());
  identifier.set_rm_identifier(EpochMs(start_time_));
  identifier.mutable_priority()->set_priority(container.key.priority);
  identifier.set_creation_time(EpochMs(container.created));
  identifier.set_container_type(container.is_master ? hadoop::APPLICATION_MASTER : hadoop::TASK);
  identifier.set_allocation_request_id(container.key.request_id);
  identifier.set_node_label_expression(container.label);
  identifier.set_version(container.version);
  identifier.SetExtension(node::standing, static_cast<int>(container.standing));
}

void TokenAuthority::SignForContainer(const cluster::GrantedContainer& container,
                                      hadoop::Token& token) const {
  hadoop::ContainerTokenIdentifier& identifier = container_identifier_;
  identifier.Clear();
  Describe(container, identifier);
  identifier.set_expiry_time_stamp(EpochMs(container.start_by));
  identifier.set_master_key_id(container_ring_.current_id());
  container_ring_.Sign(identifier, "ContainerToken", identifier.nm_host_addr(), token);
}

Result<std::string> TokenAuthority::MasterPassword(const std::string& identifier) const {
  const auto parsed = rpc::ParseMessage<hadoop::AMRMTokenIdentifier>(identifier);
  if (!parsed.ok()) return Status(Code::kInvalidToken, "The token is not an AM's");
  return rpc::TokenPassword(master_ring_.keys(), parsed->key_id(), identifier);
}

TokenAuthority::Master TokenAuthority::Identify(const std::string& identifier) const {
  const auto parsed = rpc::ParseMessage<hadoop::AMRMTokenIdentifier>(identifier);
  return {rpc::FromWire(parsed->app_attempt_id()), parsed->key_id() != master_ring_.current_id()};
}

std::string TokenAuthority::MasterTokenText(const AttemptId& attempt) const {
  const hadoop::Token token = MasterToken(attempt);
  return rpc::ToBase64(token.identifier()) + "." + rpc::ToBase64(token.password());
}

Result<TokenAuthority::Master> TokenAuthority::VerifyMasterTokenText(
    const std::string& text) const {
  const std::vector<std::string> parts = Split(text, '.');
  if (parts.size() != 2) return Status(Code::kInvalidToken, "The token is not an AM's");
  const std::string identifier = rpc::FromBase64(parts[0]).value_or("");
  ASSIGN_OR_RETURN(const std::string password, MasterPassword(identifier));
  if (rpc::SameSecret(rpc::ToBase64(password), parts[1])) return Identify(identifier);
  return Status(Code::kInvalidToken, "The token's password is wrong");
}

}  // namespace heddle::resourcemanager

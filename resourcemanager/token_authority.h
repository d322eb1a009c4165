#pragma once

#include <deque>
#include <functional>
#include <string>

#include "cluster/records.h"
#include "cluster/settings.h"
#include "common/settings_reader.h"
#include "proto/hadoop/tokens.pb.h"
#include "proto/heddle/store.pb.h"
#include "rpc/net/event_loop.h"
#include "rpc/security/crypto.h"

namespace heddle::resourcemanager {

// The keys of one kind of token. A key is made one period before it signs anything, so that nodes
// have it by then, and is kept for `grace` after it has signed its last.
class KeyRing {
 public:
  // `stored` is from Save(), or is empty.
  KeyRing(const store::KeyRing& stored, Duration period, Duration grace,
          std::function<void()> on_roll);

  store::KeyRing Save() const;

  int32_t current_id() const { return current_id_; }
  const rpc::SigningKeys& keys() const { return keys_; }

  // `identifier` must name current_id().
  void Sign(const google::protobuf::MessageLite& identifier, const char* kind,
            const std::string& service, hadoop::Token& token) const;

 private:
  void Roll();

  Duration period_;
  Duration grace_;
  std::function<void()> on_roll_;
  rpc::SigningKeys keys_;
  int32_t current_id_;
  Time rolled_at_;               // By the wall clock.
  std::deque<Time> retired_at_;  // For each key before the current one.
  rpc::Timer timer_;
};

// Issues and checks the three kinds of token. It belongs to the main loop.
class TokenAuthority {
 public:
  struct Periods {
    static Periods Read(SettingsReader& reader);

    Duration master{};
    Duration node{};
    Duration container{};
  };

  // What an AM's token proves.
  struct Master {
    AttemptId attempt;
    bool needs_new_token = false;
  };

  // `on_change` is called whenever the keys must be stored and sent to nodes anew.
  TokenAuthority(const store::Keys& stored, const Periods& periods,
                 const cluster::Settings& settings, Time start_time,
                 const std::function<void()>& on_change);

  store::Keys Save() const;

  hadoop::Token MasterToken(const AttemptId& attempt) const;

  // These three fill in a blank message, which may be a reused one.
  void SignForNode(const AttemptId& attempt, const cluster::ContainerInfo& container,
                   hadoop::Token& token) const;
  void SignForContainer(const cluster::GrantedContainer& container, hadoop::Token& token) const;
  // What a container token says, for a container that the ResourceManager starts itself.
  void Describe(const cluster::ContainerInfo& container,
                hadoop::ContainerTokenIdentifier& identifier) const;

  // For SASL, which checks the password. Identify() then reads the proven identifier.
  Result<std::string> MasterPassword(const std::string& identifier) const;
  Master Identify(const std::string& identifier) const;

  // The same token as text, for the gRPC API.
  std::string MasterTokenText(const AttemptId& attempt) const;
  Result<Master> VerifyMasterTokenText(const std::string& text) const;

  const rpc::SigningKeys& node_keys() const { return node_ring_.keys(); }
  const rpc::SigningKeys& container_keys() const { return container_ring_.keys(); }

 private:
  const ResourceTypes& types_;
  Time start_time_;
  KeyRing master_ring_;
  KeyRing node_ring_;
  KeyRing container_ring_;
  // Reused, to save allocations.
  mutable hadoop::NMTokenIdentifier node_identifier_;
  mutable hadoop::ContainerTokenIdentifier container_identifier_;
};

}  // namespace heddle::resourcemanager

#include "resourcemanager/services.h"

#include <glog/logging.h>

#include "common/text.h"

namespace heddle::resourcemanager {
namespace {

namespace effect = cluster::effect;

// This one's comes first.
std::vector<std::string> ApiAddresses(const Members& members, const Member& self) {
  std::vector<std::string> addresses = {self.grpc.address.ToString()};
  for (const Member& member : members.all) {
    if (member.id != self.id) addresses.push_back(member.grpc.address.ToString());
  }
  return addresses;
}

}  // namespace

Services::Services(Config config, Settings settings, StoredState stored, const Mandate& mandate,
                   Gate& gate, Ports& ports)
    : config_(std::move(config)),
      settings_(std::move(settings)),
      ports_(ports),
      core_(settings_.cluster, ports.links(), gate, std::move(stored.store), stored.contents.epoch,
            std::move(stored.contents.cluster), mandate.holds,
            [this](const cluster::Effect& effect) {
              std::visit([this](const auto& each) { this->Carry(each); }, effect);
            }),
      tokens_(stored.contents.keys, settings_.key_periods, core_.settings(), core_.start_time(),
              [this] { OnKeysChanged(); }),
      nodes_(core_, tokens_, racks_,
             {settings_.heartbeat_interval, ApiAddresses(settings_.members, ports.member()),
              mandate.term},
             ports.grpc()) {
  core_.Save(EncodeKeys(tokens_.Save()));
  core_.Tell([files = settings_.node_files](cluster::Cluster& cluster) {
    cluster.upkeep().SetLists(files.lists, Duration::zero());
    cluster.upkeep().SetSizes(files.sizes);
  });
  ports.Activate(std::bind_front(&TokenAuthority::MasterPassword, &tokens_));
}

void Services::Carry(const effect::Notice& effect) { LOG(WARNING) << effect.text; }

void Services::Carry(const effect::Standstill& effect) { LOG(WARNING) << effect.text; }

void Services::Carry(const effect::ApplicationChanged& effect) {
  const std::string first_line = effect.diagnostics.substr(0, effect.diagnostics.find('\n'));
  LOG(INFO) << effect.application.ToString() << " is " << NameOf(effect.state)
            << (first_line.empty() ? "" : ": ") << Truncate(first_line, 500);
  applications_service_.Carry(effect);
}

void Services::OnKeysChanged() {
  core_.Save(EncodeKeys(tokens_.Save()));
  nodes_.SendKeysToAll();
  core_.Tell([](cluster::Cluster& cluster) { cluster.masters().ForgetNodeTokens(); });
}

}  // namespace heddle::resourcemanager

#include "resourcemanager/resource_manager.h"

#include <csignal>

#include <glog/logging.h>

#include "cluster/rules/access.h"
#include "common/keys.h"
#include "common/plural.h"
#include "resourcemanager/ha/election.h"
#include "resourcemanager/ha/ha_protocol.h"
#include "resourcemanager/ha/web.h"
#include "resourcemanager/services.h"
#include "resourcemanager/web/front.h"
#include "rpc/daemon.h"
#include "rpc/store/rocks_store.h"

namespace heddle::resourcemanager {
namespace {

using OnReady = std::function<void(const std::string&)>;

// A deposed leader is mute at once, but lingers this long, lest a SIGTERM be lost as it starts
// over.
constexpr Duration kLinger{20};

// The process. It is active from the start, unless its store is in ZooKeeper.
class Daemon : public Election::Candidate {
 public:
  Daemon(Config config, const Settings& settings, size_t self,
         std::optional<rpc::ClusterCredential> credential, OnReady on_ready)
      : first_(settings),
        self_(self),
        on_ready_(std::move(on_ready)),
        config_(std::move(config)),
        latest_(settings),
        ports_(first_, self_, gate_, std::move(credential)) {
    gate_.Update(settings.access, settings.cluster.access);
  }

  ~Daemon() override {
    if (election_) election_->Resign("It is stopping");  // So that no write waits for ZooKeeper.
  }

  Status Run() {
    loop_.OnSignals({SIGTERM, SIGINT}, [this](int) {
      outcome_ = {};  // Even if it was about to start over.
      loop_.Stop();
    });
    loop_.OnSignals({SIGHUP}, [this](int) {
      if (services_) services_->Refresh();
    });
    const std::optional<ZooSettings>& zoo = first_.store.zoo;
    RETURN_IF_ERROR(zoo ? StandBy(*zoo) : StartAlone());
    loop_.Run();
    return outcome_;
  }

 private:
  // Jobs need neither the admin port nor the web port, so only one that the site has chosen must be
  // free.
  Status OpenPorts() {
    return ports_.Open(
        [this](const rpc::ListenAddress& where) {
          return first_.members.is_ha() || config_.Find(where.key) != nullptr;
        },
        std::bind_front(&Daemon::AnswerOnWeb, this, web::Port::kWeb),
        std::bind_front(&Daemon::AnswerOnWeb, this, web::Port::kProxy));
  }

  void AnswerOnWeb(web::Port port, const rpc::HttpRequest& request, const rpc::Origin& origin,
                   rpc::HttpReply reply) {
    if (request.Match("/healthz")) return reply(rpc::HttpResponse::Verdict({}));
    if (request.Match("/readyz")) return reply(rpc::HttpResponse::Verdict(Readiness()));
    std::optional<rpc::HttpResponse> response = TellOfLeader(
        election_ ? &*election_ : nullptr, services_ ? services_->start_time() : started_, request);
    if (response) return reply(std::move(*response));
    web::Front{gate_, config_, ports_.member().web.address.host, port,
               services_ ? &services_->sites() : nullptr}
        .Answer(request, origin, std::move(reply));
  }

  // Anyone may ask, so it names no file or host.
  Status Readiness() {
    if (!services_ || (election_ && !election_->IsLeader()))
      return {Code::kStandby, "It is not active"};
    return services_->store_fault().ok() ? Status()
                                         : Status(Code::kFailed, "Its store cannot be written");
  }

  Status StartAlone() {
    std::unique_ptr<rpc::Store> store;
    if (first_.store.recovers) {
      ASSIGN_OR_RETURN(store, rpc::OpenRocksStore(first_.store.folder, rpc::Outlives::kPowerLoss));
    }
    RETURN_IF_ERROR(OpenPorts());
    RETURN_IF_ERROR(ports_.OpenGrpc());
    return Activate(std::move(store), {});
  }

  Status StandBy(const ZooSettings& site) {
    ASSIGN_OR_RETURN(const ZooSettings zoo, site.WithOwnPassword());
    RETURN_IF_ERROR(OpenPorts());
    Election& election = election_.emplace(zoo, first_.members, self_, *this);
    if (first_.members.is_ha()) {
      ha_protocol_.emplace(election, first_.members.fails_over,
                           std::bind_front(&Gate::CheckAdministrator, &gate_), ports_.admin());
    }
    return {};
  }

  Status Activate(std::unique_ptr<rpc::Store> store, const Mandate& mandate) {
    LogRules(latest_.cluster.policy->rules());
    StoredState stored;
    if (first_.store.recovers) {
      ASSIGN_OR_RETURN(stored,
                       StoredState::Claim(std::move(store), first_.store, latest_.cluster.types));
      LOG(INFO) << "Epoch " << stored.contents.epoch << " begins, with "
                << Plural(std::ssize(stored.contents.cluster.applications), "application")
                << " from " << first_.store.ToString();
    }
    // A job on a node may call before the node itself is back.
    for (const auto& [id, node] : stored.contents.cluster.nodes) {
      if (node) gate_.NoteNode(id, node->address);
    }
    services_.emplace(config_, latest_, std::move(stored), mandate, gate_, ports_);
    LOG(INFO) << "The ResourceManager serves " << ports_.Describe();
    SayReady();
    return {};
  }

  void SayReady() {
    if (on_ready_) std::exchange(on_ready_, nullptr)(ports_.Describe());
  }

  // The queues may have been refreshed on the leader since this one started.
  Status Prepare() override {
    ASSIGN_OR_RETURN(Config config, config_.Reload());
    SettingsReader reader(config);
    Settings settings(reader);
    RETURN_IF_ERROR(reader.status());
    config_ = std::move(config);
    latest_ = std::move(settings);
    latest_.access.Resolve();
    gate_.Update(latest_.access, latest_.cluster.access);
    return ports_.OpenGrpc();
  }

  void Retreat() override { ports_.CloseGrpc(); }

  Status Lead(std::unique_ptr<rpc::Store> store, const ZooLease::Term& term) override {
    node::Term wire;
    wire.set_election(term.election);
    wire.set_number(term.number);
    return Activate(std::move(store),
                    {wire, [this] { return election_ && election_->IsLeader(); }});
  }

  void OnNews() override {
    if (!election_ || services_) return;
    const Member* leader = election_->leader();
    const Status obstacle = election_->obstacle();
    std::string why = "This ResourceManager is not active";
    if (!obstacle.ok()) why += ", and cannot take over: " + obstacle.message();
    if (leader != nullptr) why += fmt::format(". {} is, at {}", leader->id, leader->client.address);
    const bool is_ha = first_.members.is_ha();
    // A lone ResourceManager's clients would not retry a standby.
    ports_.Excuse({is_ha ? Code::kStandby : Code::kUnavailable, why},
                  election_->is_in_transition());
    if (is_ha && election_->has_heard() && !election_->is_in_transition() && outcome_.ok())
      SayReady();
  }

  void OnEnd(const Status& why) override {
    outcome_ = why;
    linger_.After(kLinger, [this] { loop_.Stop(); });
  }

  rpc::EventLoop& loop_ = rpc::EventLoop::Main();
  const Time started_ = rpc::WallClock();
  const Settings& first_;  // It keeps the ports, the members and the store that it started with.
  const size_t self_;
  OnReady on_ready_;
  Config config_;
  Settings latest_;
  Status outcome_;
  rpc::Timer linger_;

  Gate gate_;
  Ports ports_;
  std::optional<Election> election_;
  std::optional<HaProtocol> ha_protocol_;
  std::optional<Services> services_;
};

void AddQueue(const scheduler::QueueSpec& queue, const std::string& path,
              const ResourceTypes& types, Outline& outline) {
  outline.queues.push_back({path, !queue.is_parent, scheduler::Summarize(queue, types)});
  for (const auto& child : queue.children)
    AddQueue(*child, path + "." + child->name, types, outline);
}

}  // namespace

Outline Check(SettingsReader& reader) {
  const Settings settings(reader);
  const scheduler::Rules& rules = settings.cluster.policy->rules();
  Outline outline{.scheduler = std::string(rules.name), .notes = rules.notes};
  AddQueue(*rules.root, "root", settings.cluster.types, outline);
  return outline;
}

Status Run(const Config& config, const OnReady& on_ready) {
  rpc::PrepareDaemon();
  SettingsReader reader(config);
  Settings settings(reader);
  RETURN_IF_ERROR(rpc::FinishReading(reader));
  RETURN_IF_ERROR(rpc::OpenAuditLog(settings.audit_file).In(keys::kAuditFile.name));
  ASSIGN_OR_RETURN(auto credential,
                   rpc::ClusterCredential::Load(settings.access.accounts.credential_file()));
  settings.access.Resolve();
  ASSIGN_OR_RETURN(const size_t self, settings.members.FindSelf());

  auto daemon =
      std::make_unique<Daemon>(reader.config(), settings, self, std::move(credential), on_ready);
  Status outcome = daemon->Run();
  if (outcome.code() == Code::kStandby) {
    LOG(WARNING) << "The ResourceManager steps down. " << outcome.message();
    // Destroying it would wait for threads that may be stuck on ZooKeeper.
    std::ignore = daemon.release();
  }
  LOG_IF(INFO, outcome.ok()) << "The ResourceManager has stopped";
  return outcome;
}

}  // namespace heddle::resourcemanager

#include "cli/client.h"

#include <thread>

#include "cli/output.h"
#include "common/account.h"
#include "common/keys.h"
#include "rpc/managers.h"

namespace heddle::cli {
namespace {

constexpr Duration kDialTimeout{2000};
constexpr Duration kRetryInterval{50};
constexpr std::chrono::seconds kFailoverWait{15};  // ZooKeeper's default timeout, and some more.

Result<rpc::Dialled> AwaitLeader(const std::vector<Address>& managers) {
  const Time start = rpc::Now();
  for (bool has_said = false;; std::this_thread::sleep_for(kRetryInterval)) {
    Result<rpc::Dialled> dialled = rpc::Connect(managers, kDialTimeout);
    if (dialled.ok()) return dialled;
    if (rpc::Now() > start + kFailoverWait) {
      return Error(Code::kUnavailable,
                   "No ResourceManager is active. {}\nIf they run, their logs say why: ZooKeeper "
                   "may have no quorum.",
                   dialled.status().message());
    }
    if (rpc::Now() > start + kDialTimeout && !std::exchange(has_said, true)) {
      Remark("Waiting for a ResourceManager to become active");
    }
  }
}

}  // namespace

Client::Client(std::shared_ptr<const Config> config, std::vector<Address> managers,
               rpc::Dialled dialled, rpc::Claim claim)
    : GrpcClient(std::move(dialled.socket), std::move(claim)),
      config_(std::move(config)),
      managers_(std::move(managers)),
      index_(dialled.index) {}

std::string Client::User() {
  const std::string name = Environment("HADOOP_USER_NAME").value_or("");
  return name.empty() ? Account::Self().name : name;
}

Client Client::Over(std::shared_ptr<const Config> config, std::vector<Address> managers,
                    rpc::Dialled dialled) {
  // On its own machine the ResourceManager knows the account.
  const bool is_local = rpc::IsOwnHost(rpc::PeerAddress(dialled.socket.get()).host);
  rpc::Claim claim{is_local ? Environment("HADOOP_USER_NAME").value_or("") : User()};
  if (std::string other = Environment("HADOOP_PROXY_USER").value_or(""); !other.empty())
    claim = {std::move(other), User()};
  return {std::move(config), std::move(managers), std::move(dialled), std::move(claim)};
}

Result<Client> Client::Connect(const Config& config) {
  SettingsReader reader(config);
  const std::vector<Address> managers = rpc::ReadGrpcAddresses(reader);
  RETURN_IF_ERROR(reader.status());
  Result<rpc::Dialled> dialled =
      managers.size() > 1 ? AwaitLeader(managers) : rpc::Connect(managers, kDialTimeout);
  if (dialled.ok()) return Over(std::make_shared<Config>(config), managers, std::move(*dialled));
  if (managers.size() > 1) return dialled.status();
  const Config::Entry* entry = config.Find(keys::kGrpcAddress.name);
  return Error(Code::kUnavailable,
               "{}\nThat is {} ({}).\nStart a cluster with `heddle local`, or name one with --conf "
               "or $HADOOP_CONF_DIR.",
               dialled.status().message(), keys::kGrpcAddress.name,
               entry == nullptr ? "by default" : entry->origin);
}

void Client::Pause(Duration time) {
  rpc::Timer timer;
  timer.After(time, [] { rpc::EventLoop::Main().Stop(); });
  rpc::EventLoop::Main().Run();
}

Status Client::Reconnect() {
  ASSIGN_OR_RETURN(rpc::Dialled dialled, rpc::Connect(managers_, kDialTimeout));
  *this = Over(config_, managers_, std::move(dialled));
  return {};
}

bool Client::HasLeaderChanged() const {
  if (managers_.size() == 1) return false;
  const Result<rpc::Dialled> dialled = rpc::Connect(managers_, kDialTimeout);
  return dialled.ok() && dialled->index != index_;
}

}  // namespace heddle::cli

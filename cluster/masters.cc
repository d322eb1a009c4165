#include "cluster/masters.h"

#include <algorithm>
#include <limits>

#include "cluster/rules/asks.h"
#include "common/prefetch.h"
#include "common/text.h"

namespace heddle::cluster {
namespace {

constexpr size_t kMaxUrlBytes = 8192;
constexpr size_t kMinNodesRemembered = 128;

int32_t NextResponseId(int32_t id) {
  return id == std::numeric_limits<int32_t>::max() ? 0 : id + 1;
}

void SetTrackingUrl(Attempt& attempt, std::string_view url) {
  attempt.endpoint.tracking_url = Truncate(Trim(url), kMaxUrlBytes);
}

}  // namespace

Result<Application*> Masters::Hear(const AttemptId& id) {
  const auto found = state_.live_applications.find(id.application);
  Application* application = found == state_.live_applications.end() ? nullptr : found->second;
  if (application == nullptr || application->attempt().id != id ||
      application->attempt().state == AttemptState::kScheduled) {
    return Error(Code::kAttemptNotFound, "Application attempt {} has ended, or never began", id);
  }
  Prefetch(application->claim, scheduler::App::kHotBytes);
  // An AM that has given its verdict gets no more time by calling.
  if (!HasEnded(application->state)) state_.silent_masters.Renew(id.application, state_.now);
  return application;
}

Result<Application*> Masters::HearRegistered(const AttemptId& id) {
  ASSIGN_OR_RETURN(Application* const application, Hear(id));
  if (application->attempt().state != AttemptState::kLaunched) return application;
  return Error(Code::kMasterNotRegistered, "The AM of {} must register first", id);
}

Result<Registration> Masters::Register(const AttemptId& id, const MasterEndpoint& endpoint) {
  ASSIGN_OR_RETURN(Application* const application, Hear(id));
  const Submission& submission = application->submission;
  const bool again = application->attempt().state != AttemptState::kLaunched;
  if (again && !(submission.unmanaged && submission.keep_containers)) {
    // Hadoop's client looks for these words.
    return Error(Code::kInvalidMasterRequest, "Application Master is already registered : {}",
                 id.application);
  }
  life_cycle_.MarkRegistered(*application, {Truncate(endpoint.host, kMaxNameBytes), endpoint.port});
  SetTrackingUrl(application->attempt(), endpoint.tracking_url);

  Mailbox& mailbox = application->mailbox;
  mailbox.response_id = 0;
  mailbox.last_reply.reset();
  mailbox.nodes_with_token.clear();
  mailbox.node_changes_seen = state_.last_node_change;

  Registration reply{LargestContainer(state_, *application->claim->queue), application->queue,
                     submission.access, state_.scheduler.sizing().counts_vcores};
  for (const Container* container : application->Containers()) {
    if (container->is_master || container->stage == Container::Stage::kGranted) continue;
    if (!submission.keep_containers) break;  // It has not forgotten those from before a restart.
    reply.inherited.push_back(HandOver(*container));
  }
  return reply;
}

Result<std::shared_ptr<const Allocation>> Masters::Allocate(const AttemptId& id,
                                                            AllocateRequest request) {
  ASSIGN_OR_RETURN(Application* const application, HearRegistered(id));
  Mailbox& mailbox = application->mailbox;
  if (NextResponseId(request.response_id) == mailbox.response_id) {
    return mailbox.last_reply ? mailbox.last_reply : std::make_shared<const Allocation>();
  }
  if (request.response_id != mailbox.response_id) {
    return Error(Code::kInvalidMasterRequest,
                 "Invalid responseId in AllocateRequest from {}: it is {}, and should be {}", id,
                 request.response_id, mailbox.response_id);
  }
  RETURN_IF_ERROR(Check(*application, request));

  if (state_.unsaved && mailbox.last_reply) {
    for (const EndedContainer& ended : mailbox.last_reply->ended) {
      if (ended.node != nullptr)
        state_.effects.emplace_back(effect::ForgetContainer{ended.node, ended.id});
    }
  }
  mailbox.awaits_news = false;
  Allocation reply;
  if (!HasEnded(application->state)) {
    Apply(*application, request);
    std::vector<RefusedResize> refused = ApplyResizes(*application, request.resizes);
    life_cycle_.GrantAll();
    reply = Collect(*application);
    reply.refused_resizes = std::move(refused);
  }
  reply.response_id = mailbox.response_id = NextResponseId(mailbox.response_id);
  mailbox.last_reply = std::make_shared<const Allocation>(std::move(reply));
  return mailbox.last_reply;
}

Status Masters::Check(const Application& application, AllocateRequest& request) {
  RETURN_IF_ERROR(
      NormalizeAsks(state_, *application.claim->queue, application.submission.label, request.asks));
  const auto adds_row = [](const Ask& ask) { return ask.count > 0; };
  if (application.claim->asks.row_count() + std::ranges::count_if(request.asks, adds_row) >
      kMaxRows) {
    return Error(Code::kInvalidResourceRequest, "An application may have {} requests", kMaxRows);
  }
  if (request.asks.size() + application.claim->asks.size_count() > kMaxSizes) {
    std::set<Resources> sizes;
    for (const auto& [key, group] : application.claim->asks.wanted()) sizes.insert(group.size);
    for (const Ask& ask : request.asks) {
      if (adds_row(ask)) sizes.insert(ask.size);
    }
    if (sizes.size() > kMaxSizes) {
      return Error(Code::kInvalidResourceRequest, "An application may wait for {} sizes",
                   kMaxSizes);
    }
  }
  const auto bad_name = [](const std::string& name) {
    return name == scheduler::kAnywhere || name.size() > kMaxNameBytes;
  };
  if (std::ranges::any_of(request.blacklist_additions, bad_name) ||
      application.claim->blacklist.size() + request.blacklist_additions.size() > kMaxRows) {
    return Error(Code::kInvalidBlacklist,
                 "A blacklist cannot hold '*', a name over {} bytes, or over {} names",
                 kMaxNameBytes, kMaxRows);
  }
  for (const ContainerId& id : request.releases) {
    if (id.attempt == application.attempt().id) continue;
    if (application.submission.keep_containers && id.application() == application.id()) continue;
    return Error(Code::kInvalidRelease, "Cannot release {}: it does not belong to {}", id,
                 application.attempt().id);
  }
  return {};
}

void Masters::Apply(Application& application, const AllocateRequest& request) {
  Attempt& attempt = application.attempt();
  const float progress = request.progress > 0 ? std::min(request.progress, 1.0F) : 0;  // NaN is 0.
  if (std::exchange(attempt.progress, progress) != progress)
    state_.scheduler.NoteProgress(*application.claim);
  if (request.tracking_url) SetTrackingUrl(attempt, *request.tracking_url);

  for (const ContainerId& id : request.releases) state_.containers.Prefetch(id);
  for (const ContainerId& id : request.releases) {
    if (const Container* container = state_.FindContainer(id))
      Prefetch(container->node, scheduler::Node::kHotBytes);
  }
  for (const ContainerId& id : request.releases) {
    Container* container = state_.FindContainer(id);
    static const std::string kWhy = "Container released by application";
    if (container != nullptr) {
      if (!container->is_master) life_cycle_.AbortContainer(*container, kWhy);
    } else if (application.mailbox.accounted_for.size() < kMaxRows) {
      // If its node has yet to report, it is stopped then.
      containers_.TellOfEarlier(id, {ContainerExit::kAborted, kWhy}, nullptr);
    }
  }
  state_.scheduler.Blacklist(*application.claim, request.blacklist_additions,
                             request.blacklist_removals);
  state_.scheduler.AskForTasks(*application.claim, request.asks);
}

std::vector<RefusedResize> Masters::ApplyResizes(Application& application,
                                                 std::span<const Resize> resizes) {
  std::vector<RefusedResize> refused;
  std::set<ContainerId> seen;
  for (const Resize& resize : resizes) {
    Container* found = state_.FindContainer(resize.id);
    if (found == nullptr || found->application != &application ||
        found->stage == Container::Stage::kGranted) {
      refused.push_back({resize, "INVALID_CONTAINER_ID"});
      continue;
    }
    Container& container = *found;
    const Resources largest = LargestContainer(state_, *application.claim->queue);
    const Resources size = state_.scheduler.sizing().Round(resize.size, largest);
    const Resources& now = container.size();
    const bool goes_that_way =
        resize.kind == Resize::Kind::kIncrease ? now.FitsIn(size) : size.FitsIn(now);
    const auto refuse = [&](const char* why) {
      refused.push_back({resize, why, container.version});
    };
    if (resize.version != container.version) {
      refuse("INCORRECT_CONTAINER_VERSION_ERROR");
    } else if (resize.kind > Resize::Kind::kDecrease) {
      refuse("Heddle has no opportunistic containers");
    } else if (!resize.size.FitsIn(largest) || !goes_that_way) {
      refuse("RESOURCE_OUTSIDE_ALLOWED_RANGE");
    } else if (!seen.insert(resize.id).second) {
      refuse("UPDATE_OUTSTANDING_ERROR");
    } else {
      containers_.SetSize(container, size);
    }
  }
  return refused;
}

Allocation Masters::Collect(Application& application) {
  Mailbox& mailbox = application.mailbox;
  Allocation reply{.ended = std::exchange(mailbox.ended, {}),
                   .headroom = state_.scheduler.Headroom(*application.claim),
                   .node_count = state_.scheduler.nodes().size(),
                   .priority = application.priority};
  reply.granted.reserve(mailbox.granted.size());
  for (const Container* container : mailbox.granted) Prefetch(container);
  for (const Container* container : mailbox.granted)
    mailbox.nodes_with_token.prefetch(container->node_name);
  for (Container* container : mailbox.granted) {
    container->stage = Container::Stage::kAcquired;
    container->start_by = state_.now + state_.settings.grant_expiry;
    state_.unstarted_containers.push_back(*container);
    reply.granted.push_back(HandOver(*container));
  }
  mailbox.granted.clear();
  for (const auto& [id, kind] : std::exchange(mailbox.resized, {})) {
    if (const Container* container = state_.FindContainer(id)) {
      reply.resized.push_back({HandOver(*container), kind});
    }
  }
  mailbox.warned = false;
  if (application.claim->doomed > 0) {
    for (const Container* container : application.Containers()) {
      if (container->doomed_for != nullptr) reply.doomed.push_back(container->id);
    }
  }
  for (auto change = state_.node_changes.upper_bound(mailbox.node_changes_seen);
       change != state_.node_changes.end(); ++change) {
    reply.changed_nodes.push_back(state_.Report(*change->second));
  }
  mailbox.node_changes_seen = state_.last_node_change;
  return reply;
}

GrantedContainer Masters::HandOver(const Container& container) {
  Mailbox& mailbox = container.application->mailbox;
  // A token that is sent again does no harm, and an AM may in time see every node.
  const size_t most = kMinNodesRemembered + 2 * container.application->claim->grants.size();
  if (mailbox.node_token_generation != state_.node_token_generation ||
      mailbox.nodes_with_token.size() > most) {
    mailbox.node_token_generation = state_.node_token_generation;
    mailbox.nodes_with_token.clear();
  }
  return {container.Info(), state_.wall_time() + state_.settings.grant_expiry,
          mailbox.nodes_with_token.insert(container.node_name).second};
}

bool Masters::AwaitNews(const AttemptId& id, int32_t response_id) {
  const Result<Application*> application = HearRegistered(id);
  if (!application.ok() || HasEnded((*application)->state)) return false;
  Mailbox& mailbox = (*application)->mailbox;
  mailbox.awaits_news = response_id == mailbox.response_id && mailbox.granted.empty() &&
                        mailbox.ended.empty() && mailbox.resized.empty() && !mailbox.warned;
  return mailbox.awaits_news;
}

Status Masters::Start(const AttemptId& id, const ContainerId& container_id, Launch launch) {
  RETURN_IF_ERROR(HearRegistered(id).status());
  Container* container = container_id.attempt == id ? state_.FindContainer(container_id) : nullptr;
  if (container == nullptr || container->stage == Container::Stage::kGranted) {
    return Error(Code::kContainerNotFound, "{} does not hold {}", id, container_id);
  }
  if (container->stage == Container::Stage::kAcquired) {
    containers_.Start(*container, std::move(launch));
  }
  return {};
}

Status Masters::Finish(const AttemptId& id, FinalStatus verdict, const std::string& diagnostics,
                       const std::string& tracking_url) {
  const Result<Application*> known = state_.FindApplication(id.application);
  if (known.ok() && HasEnded((*known)->state)) return state_.Confirm();
  ASSIGN_OR_RETURN(Application* const application, HearRegistered(id));
  SetTrackingUrl(application->attempt(), tracking_url);
  life_cycle_.Finish(*application, verdict, diagnostics);
  return {};
}

void Masters::Expire() {
  while (const std::optional<ApplicationId> id = state_.silent_masters.PopExpired(state_.now)) {
    Application& application = state_.applications.at(*id);
    life_cycle_.FailAttempt(
        application,
        fmt::format("ApplicationMaster for attempt {} timed out: it was silent for {} ms",
                    application.attempt().id, state_.settings.master_expiry.count()),
        true);
  }
  auto& unstarted = state_.unstarted_containers;
  while (!unstarted.empty() && unstarted.front().start_by <= state_.now) {
    life_cycle_.AbortContainer(unstarted.front(), "Container expired since it was unused");
  }
}

Time Masters::next_deadline() const {
  const auto& unstarted = state_.unstarted_containers;
  return std::min(state_.silent_masters.next_deadline(),
                  unstarted.empty() ? kNever : unstarted.front().start_by);
}

}  // namespace heddle::cluster

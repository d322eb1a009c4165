#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "common/resource_types.h"
#include "common/settings_reader.h"
#include "scheduler/queue.h"
#include "scheduler/ranked_set.h"

namespace heddle::scheduler {

// What sets one of YARN's schedulers apart from the others. A policy holds settings, never state.
class Policy {
 public:
  struct Placement {
    std::string path;  // Starts with "root.".
    bool may_create = false;
  };

  virtual ~Policy() = default;

  // As Hadoop's clients know it: "FairScheduler".
  virtual std::string_view name() const = 0;

  // The declared queues, from the root.
  virtual const QueueSpec& queues() const = 0;

  // The queue for an application that asks for `requested`.
  virtual Placement Place(std::string_view requested, std::string_view user) const = 0;

  // The order of siblings. A rank may depend only on the member itself.
  virtual Rank RankOf(const Queue& queue) const = 0;
  virtual Rank RankOf(const App& app) const = 0;

  // The part of its parent that `queue` is entitled to when all its siblings are busy.
  virtual double Entitlement(const Queue& queue) const = 0;

  // Sizes are rounded up to a multiple of this, unless the site sets an increment.
  virtual Resources DefaultIncrement(const Resources& minimum) const = 0;
};

// The policy that yarn.resourcemanager.scheduler.class names. Never null.
std::shared_ptr<const Policy> ReadPolicy(SettingsReader& reader, const ResourceTypes& types);

}  // namespace heddle::scheduler

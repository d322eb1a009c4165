#include "cluster/random_site.h"

namespace heddle::cluster {
namespace {

using Words = std::vector<std::string>;

std::string LastName(const std::string& path) { return path.substr(path.rfind('.') + 1); }

std::string FairQueue(const RandomQueue& queue, Dice& dice, bool limits) {
  std::string xml =
      fmt::format("<queue name='{}'><weight>{}</weight><maxResources>{}%</maxResources>",
                  LastName(queue.path), queue.weight, queue.maximum_percent);
  const auto maybe = [&](const char* name, const Words& values) {
    if (limits && dice.OneIn(4)) xml += fmt::format("<{0}>{1}</{0}>", name, dice.Pick(values));
  };
  const bool is_leaf = queue.children.empty();
  maybe("weight", {"0", "0.5"});
  maybe("minResources", {"2048 mb, 1 vcores", "20%"});
  if (queue.path != "root") maybe("maxResources", {"5000 mb, 5 vcores", "memory-mb=8192, gpu=1"});
  maybe("maxRunningApps", {"1", "2", "4"});
  maybe("schedulingPolicy", is_leaf ? Words{"drf", "fifo"} : Words{"drf"});
  maybe("minSharePreemptionTimeout", {"0", "20"});
  maybe("fairSharePreemptionThreshold", {"0.3", "1"});
  if (is_leaf) maybe("allowPreemptionFrom", {"false"});
  if (is_leaf) maybe("maxAMShare", {"0.3", "0.8"});
  for (const RandomQueue& child : queue.children) xml += FairQueue(child, dice, limits);
  return xml + "</queue>";
}

void AddCapacityQueue(const RandomQueue& queue, Dice& dice, bool limits, SettingsMap& keys) {
  const auto maybe = [&](const char* name, const Words& values) {
    if (limits && dice.OneIn(3)) keys[queue.path + "." + name] = dice.Pick(values);
  };
  keys[queue.path + ".capacity"] = fmt::format("{}w", queue.weight);
  keys[queue.path + ".maximum-capacity"] = std::to_string(queue.maximum_percent);
  keys[queue.path + ".user-limit-factor"] = std::to_string(-1);
  maybe("accessible-node-labels.red.capacity", {"1w", "3w"});
  maybe("accessible-node-labels.red.maximum-capacity", {"50"});
  maybe("max-parallel-apps", {"1", "3", "5"});
  maybe("priority", {"1", "2"});
  maybe("user-settings.u0.weight", {"0.5", "2"});
  if (queue.children.empty()) {
    maybe("user-limit-factor", {"0.5", "1", "2"});
    maybe("minimum-user-limit-percent", {"10", "50"});
    maybe("maximum-am-resource-percent", {"0.2", "0.5"});
    maybe("ordering-policy", {"fair"});
    maybe("disable_preemption", {"true"});
    return;
  }
  maybe("ordering-policy", {"priority-utilization"});
  maybe("auto-queue-creation-v2.enabled", {"true"});
  for (const RandomQueue& child : queue.children) {
    keys[queue.path + ".queues"] += LastName(child.path) + ",";
    AddCapacityQueue(child, dice, limits, keys);
  }
}

}  // namespace

RandomQueue RandomQueue::Make(Dice& dice, const std::string& path, int depth) {
  RandomQueue queue{path, 1 + dice.Below(4)};
  if (depth > 0 && dice.OneIn(4)) queue.maximum_percent = 20 + 10 * dice.Below(7);
  if (depth > 0 && (depth == 3 || !dice.OneIn(3))) return queue;
  for (int count = (depth == 0 ? 2 : 1) + dice.Below(3); count > 0; --count) {
    queue.children.push_back(Make(dice, fmt::format("{}.q{}", path, count), depth + 1));
  }
  return queue;
}

std::vector<std::string> RandomQueue::Leaves() const {
  if (children.empty()) return {path};
  std::vector<std::string> leaves;
  for (const RandomQueue& child : children)
    std::ranges::move(child.Leaves(), std::back_inserter(leaves));
  return leaves;
}

Site RandomFair(const RandomQueue& root, Dice& dice, bool limits, SettingsMap settings) {
  std::string xml = FairQueue(root, dice, limits) +
                    "<defaultFairSharePreemptionTimeout>5</defaultFairSharePreemptionTimeout>"
                    "<defaultFairSharePreemptionThreshold>1</defaultFairSharePreemptionThreshold>";
  if (limits && dice.OneIn(3)) xml += "<userMaxAppsDefault>3</userMaxAppsDefault>";
  if (limits && dice.OneIn(3)) settings["yarn.scheduler.fair.sizebasedweight"] = "true";
  if (limits && dice.OneIn(3)) settings["yarn.scheduler.fair.locality-delay-node-ms"] = "30s";
  return Fair(xml, std::move(settings));
}

Site RandomCapacity(const RandomQueue& root, Dice& dice, bool limits, SettingsMap settings) {
  SettingsMap keys;
  AddCapacityQueue(root, dice, limits, keys);
  if (limits && dice.OneIn(3)) keys["user.max-parallel-apps"] = std::to_string(3);
  return Capacity(keys, std::move(settings));
}

int Seeds(int by_default) {
  const char* text = std::getenv("HEDDLE_SEEDS");
  return text == nullptr ? by_default : std::stoi(text);
}

}  // namespace heddle::cluster

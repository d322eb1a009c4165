#include "simulator/report/json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "simulator/report/verdict.h"
#include "simulator/report/words.h"

namespace heddle::simulator {
namespace {

using Json = nlohmann::ordered_json;

// A count must not read "40.0".
Json Number(Figure figure) {
  if (!figure) return nullptr;
  const double value = Rounded(*figure);
  return value == std::round(value) ? Json(std::llround(value)) : Json(value);
}

Json RunJson(uint64_t seed, const Run& run) {
  Json json = {{"seed", seed}, {"deadlocked", run.figures.deadlock_at_s.has_value()}};
  for (const auto& [name, field] : kFigures) json[name] = Number(run.figures.*field);
  for (const auto& [end, job] : run.first_losses) {
    json[fmt::format("first_{}", Name(end))] = {{"job", job.name}, {"why", job.why}};
  }
  return json;
}

Json VariantJson(const Variant& variant) {
  Json settings = Json::object();
  for (const auto& [key, value] : variant.settings) settings[key] = value;
  Json mean;
  Json deviation;
  for (const auto& [name, field] : kFigures) {
    const std::optional<Spread> spread = variant.Over(field);
    mean[name] = spread ? Number(spread->mean) : Json();
    deviation[name] = spread ? Number(spread->deviation) : Json();
  }
  Json json = {{"name", variant.name},
               {"settings", settings},
               {"deadlocks", variant.Deadlocks()},
               {"mean", mean}};
  if (variant.runs.size() > 1) json["deviation"] = deviation;
  for (const auto& [seed, run] : variant.runs) json["runs"].push_back(RunJson(seed, run));
  return json;
}

}  // namespace

Json ToJson(const Comparison& comparison) {
  Json json = {{"workload", comparison.workload},
               {"nodes", comparison.nodes},
               {"verdict", Verdict(comparison)}};
  for (const Variant& variant : comparison.variants) {
    json["variants"].push_back(VariantJson(variant));
  }
  return json;
}

}  // namespace heddle::simulator

#include "simulator/report/table.h"

#include <algorithm>
#include <functional>

#include "simulator/report/words.h"

namespace heddle::simulator {
namespace {

constexpr const char* kBlank = "-";

class TableMaker {
 public:
  TableMaker(const Comparison& comparison, Columns columns)
      : variants_(comparison.variants), all_(columns == Columns::kAll) {}

  std::vector<std::vector<std::string>> Make() && {
    Add("Variant", &Variant::name);
    AddTime("Makespan", &Figures::makespan_s);
    AddTime("Mean job", &Figures::mean_job_s);
    AddTime("Median", &Figures::median_job_s);
    AddTime("P99", &Figures::p99_job_s);
    AddTime("AM wait", &Figures::mean_wait_s);
    Add("AM/task/idle", Room);
    Add("Fairness", [](const Variant& variant) {
      const Figure fairness = variant.Mean(&Figures::fairness);
      return fairness ? fmt::format("{:.2f}", *fairness) : kBlank;
    });
    AddCount("Finished", &Figures::finished);
    if (Any(&Figures::refused)) AddCount("Refused", &Figures::refused);
    if (Any(&Figures::failed)) AddCount("Failed", &Figures::failed);
    if (Any(&Figures::unfinished)) AddCount("Unfinished", &Figures::unfinished);
    if (Any(&Figures::standstills)) Add("Standstills", Standstills);
    if (all_) AddCount("Containers", &Figures::containers);
    return std::move(rows_);
  }

 private:
  static std::string Room(const Variant& variant) {
    if (!variant.Mean(&Figures::idle_room)) return kBlank;
    return fmt::format("{:.0f}/{:.0f}/{:.0f}%", *variant.Mean(&Figures::master_room) * 100,
                       *variant.Mean(&Figures::task_room) * 100,
                       *variant.Mean(&Figures::idle_room) * 100);
  }

  static std::string Standstills(const Variant& variant) {
    const double found = *variant.Mean(&Figures::standstills);
    if (found == 0) return "0";
    return fmt::format("{}, {} broken", FormatCount(found),
                       FormatCount(*variant.Mean(&Figures::standstills_broken)));
  }

  bool Any(FigureField field) const {
    return std::ranges::any_of(variants_, [&](const Variant& one) { return one.Mean(field) > 0; });
  }

  void Add(const char* heading, const std::function<std::string(const Variant&)>& cell) {
    rows_[0].emplace_back(heading);
    for (size_t i = 0; i < variants_.size(); ++i) rows_[i + 1].push_back(cell(variants_[i]));
  }

  void AddCount(const char* heading, FigureField field) {
    Add(heading, [&](const Variant& variant) { return FormatCount(*variant.Mean(field)); });
  }

  void AddTime(const char* heading, FigureField field) {
    const TimeUnit unit = TimeUnit::For(variants_, field);
    const bool is_makespan = field == &Figures::makespan_s;
    Add(heading, [&](const Variant& variant) -> std::string {
      const std::optional<Spread> time_s = variant.Over(field);
      if (!time_s) return is_makespan ? WhyNoMakespan(variant) : kBlank;
      std::string text = unit.Format(time_s->mean);
      if (variant.runs.size() > 1 && time_s->mean > 0 && (all_ || is_makespan)) {
        text += fmt::format(" ±{:.1f}%", time_s->deviation / time_s->mean * 100);
      }
      return text;
    });
  }

  const std::vector<Variant>& variants_;
  const bool all_;
  std::vector<std::vector<std::string>> rows_{variants_.size() + 1};
};

}  // namespace

std::vector<std::vector<std::string>> Table(const Comparison& comparison, Columns columns) {
  return TableMaker(comparison, columns).Make();
}

}  // namespace heddle::simulator

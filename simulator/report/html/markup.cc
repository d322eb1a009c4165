#include "simulator/report/html/markup.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "simulator/report/words.h"

namespace heddle::simulator::html {
namespace {

constexpr double kMaxSteps = 5.9;  // Their labels fit on a phone.

std::string TickLabel(double time_s, const TimeUnit& unit) {
  return fmt::format("{:g} {}", time_s / unit.seconds, unit.name);
}

}  // namespace

std::string Escape(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (std::string_view("&<>\"'").find(byte) != std::string_view::npos) {
      escaped += fmt::format("&#{};", int{byte});
    } else {
      escaped += static_cast<unsigned char>(byte) < ' ' && byte != '\n' ? ' ' : byte;
    }
  }
  return escaped;
}

Axis Axis::Time(double max_s) {
  Axis axis;
  axis.max_ = std::max(max_s, 1.0);
  const TimeUnit unit = TimeUnit::For(axis.max_);
  const double least_step = axis.max_ / unit.seconds / kMaxSteps;
  const double decade = std::pow(10, std::floor(std::log10(least_step)));
  constexpr std::array kRound = {1.0, 2.0, 2.5, 5.0, 10.0};
  const double step_s = *std::lower_bound(kRound.begin(), kRound.end() - 1, least_step / decade) *
                        decade * unit.seconds;
  axis.ticks_.push_back({0, "0"});
  for (int i = 1; i * step_s <= axis.max_; ++i) {
    axis.ticks_.push_back({i * step_s, TickLabel(i * step_s, unit)});
  }
  return axis;
}

Axis Axis::LogTime(double min_s, double max_s) {
  static const std::array<Tick, 8> kRound = {{{1, "1 s"},
                                              {10, "10 s"},
                                              {60, "1 min"},
                                              {600, "10 min"},
                                              {3600, "1 h"},
                                              {21600, "6 h"},
                                              {86400, "1 d"},
                                              {864000, "10 d"}}};
  Axis axis;
  axis.logarithmic_ = true;
  axis.min_ = std::max(min_s, 1.0) / 1.2;
  axis.max_ = std::max(max_s, 2 * axis.min_);
  for (const Tick& tick : kRound) {
    if (tick.value < axis.min_ || tick.value > axis.max_) continue;
    if (axis.ticks_.empty() || axis.At(tick.value) - axis.At(axis.ticks_.back().value) > 14) {
      axis.ticks_.push_back(tick);
    }
  }
  return axis;
}

Axis Axis::ZeroToOne() {
  Axis axis;
  axis.ticks_ = {{0, "0"}, {0.25, "0.25"}, {0.5, "0.5"}, {0.75, "0.75"}, {1, "1"}};
  return axis;
}

double Axis::At(double value) const {
  value = std::clamp(value, min_, max_);
  return 100 * (logarithmic_ ? std::log(value / min_) / std::log(max_ / min_) : value / max_);
}

std::string Axis::Grid() const {
  std::string svg;
  for (const Tick& tick : ticks_) {
    svg += fmt::format(R"(<line class="grid" x1="{0:.2f}%" x2="{0:.2f}%" y2="100%"/>)",
                       At(tick.value));
  }
  return svg;
}

std::string Axis::Labels() const {
  std::string svg = R"(<svg class="axis" height="18" aria-hidden="true">)";
  for (const auto& [value, label] : ticks_) {
    const char* anchor = "middle";
    if (At(value) < 2) anchor = "start";
    if (At(value) > 98) anchor = "end";
    svg += fmt::format(R"(<text x="{:.2f}%" y="13" text-anchor="{}">{}</text>)", At(value), anchor,
                       label);
  }
  return svg + "</svg>\n";
}

}  // namespace heddle::simulator::html

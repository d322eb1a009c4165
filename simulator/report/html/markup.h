// What the parts of the page share. Charts place things across in percent and down in pixels, so
// that they stretch with the window while their text keeps its size.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle::simulator::html {

// `text` as an element's content, or as an attribute's value in quotes.
std::string Escape(std::string_view text);

// A chart's horizontal scale.
class Axis {
 public:
  // Each reaches at least as far as it is asked to.
  static Axis Time(double max_s);
  static Axis LogTime(double min_s, double max_s);
  static Axis ZeroToOne();

  // In percent of the width, from 0 to 100.
  double At(double value) const;

  // A line at each tick, for inside an <svg>.
  std::string Grid() const;

  // An <svg> of the ticks' labels, to go below.
  std::string Labels() const;

 private:
  struct Tick {
    double value = 0;
    std::string label;
  };

  double min_ = 0;
  double max_ = 1;
  bool logarithmic_ = false;
  std::vector<Tick> ticks_;
};

}  // namespace heddle::simulator::html

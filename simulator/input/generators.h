// Values that a workload file leaves to chance.

#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "simulator/input/fields.h"

namespace heddle::simulator {

// The standard fixes the output of this engine but not of its distributions, so it uses none.
class Random {
 public:
  // Streams with different names are independent.
  Random(uint64_t seed, std::string_view stream);

  // From 0 up to, but not including, 1.
  double Uniform();
  // With a mean of 1.
  double Exponential();

 private:
  std::mt19937_64 engine_;
};

template <typename T>
using Generator = std::function<T(Random&)>;

// Each takes a plain value, or a list from which one item is drawn. A number or a size may also be
// {from, to}, {from, to, log = true} or {mean}. No draw lies outside `scale`.
Result<Generator<std::string>> TextGenerator(const Value& value);
Result<Generator<double>> NumberGenerator(const Value& value, const Scale& scale);
// An amount of memory, or a table of amounts.
Result<Generator<Resources>> SizeGenerator(const Value& value, const ResourceTypes& types);

// Sets those members of a T for which a table has entries, with fresh draws each time.
template <typename T>
class Recipe {
 public:
  void Read(Fields& fields, std::string_view key, std::string T::*member) {
    Add(fields, key, TextGenerator,
        [member](T& target, const std::string& text) { target.*member = text; });
  }

  template <typename Number>
  void Read(Fields& fields, std::string_view key, const Scale& scale, Number T::*member) {
    Add(
        fields, key, [&](const Value& value) { return NumberGenerator(value, scale); },
        [member](T& target, double number) { target.*member = As<Number>(number); });
  }

  void Read(Fields& fields, std::string_view key, const ResourceTypes& types,
            Resources T::*member) {
    Add(
        fields, key, [&](const Value& value) { return SizeGenerator(value, types); },
        [member](T& target, const Resources& size) { target.*member = size; });
  }

  T Apply(T target, Random& random) const {
    for (const auto& step : steps_) step(target, random);
    return target;
  }

 private:
  template <typename Parse, typename Set>
  void Add(Fields& fields, std::string_view key, const Parse& parse, Set set) {
    const Value* value = fields.Find(key);
    if (value == nullptr) return;
    auto generator = parse(*value);
    if (!generator.ok()) return fields.Check(generator.status());
    steps_.emplace_back([set, draw = std::move(*generator)](T& target, Random& random) {
      set(target, draw(random));
    });
  }

  std::vector<std::function<void(T&, Random&)>> steps_;
};

}  // namespace heddle::simulator

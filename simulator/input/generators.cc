#include "simulator/input/generators.h"

#include <algorithm>
#include <cmath>

namespace heddle::simulator {
namespace {

template <typename T>
Generator<T> Always(T value) {
  return [value = std::move(value)](Random&) { return value; };
}

// `parse` reads an item. All are read now, so that a fault does not depend on the seed.
template <typename T, typename Parse>
Result<Generator<T>> OneOf(const Value& value, const Parse& parse) {
  std::vector<Generator<T>> choices;
  for (const Value& item : ItemsOf(value)) {
    ASSIGN_OR_RETURN(choices.emplace_back(), parse(item));
  }
  if (choices.empty()) return value.Fault("the list is empty");
  if (choices.size() == 1) return choices.front();
  return Generator<T>([choices = std::move(choices)](Random& random) {
    const double position = random.Uniform() * static_cast<double>(choices.size());
    return choices[static_cast<size_t>(position)](random);
  });
}

bool IsDistribution(const Value& value) {
  return value.Find("from") || value.Find("to") || value.Find("mean");
}

Result<Generator<double>> Exponential(Fields& fields, const Scale& scale) {
  Scale of_mean = scale;
  of_mean.whole = false;
  double mean = 0;
  fields.Read("mean", of_mean, mean);
  RETURN_IF_ERROR(fields.Finish());
  return Generator<double>([mean, min = scale.min, max = scale.max](Random& random) {
    return std::clamp(mean * random.Exponential(), min, max);
  });
}

Result<Generator<double>> Range(Fields& fields, const Scale& scale) {
  double from = 0;
  double to = 0;
  bool log = false;
  fields.Require("from");
  fields.Require("to");
  fields.Read("from", scale, from);
  fields.Read("to", scale, to);
  fields.Read("log", log);
  if (to < from) fields.Forbid("to", "it is less than 'from'");
  if (log && from <= 0) fields.Forbid("from", "it must be above 0 on a log scale");
  RETURN_IF_ERROR(fields.Finish());
  // Each whole number gets the stretch up to the next, so that the ends have their full chance.
  const double end = scale.whole ? to + 1 : to;
  return Generator<double>([=, whole = scale.whole](Random& random) {
    const double part = random.Uniform();
    const double number = log ? from * std::pow(end / from, part) : from + (end - from) * part;
    return std::min(whole ? std::floor(number) : number, to);
  });
}

Result<Generator<Resources>> OneSize(const Value& value, const ResourceTypes& types) {
  std::vector<Generator<double>> amounts(types.size(), Always(0.0));
  amounts[0] = Always(1024.0);
  amounts[1] = Always(1.0);
  if (value.kind != Value::Kind::kTable || IsDistribution(value)) {
    ASSIGN_OR_RETURN(amounts[0], NumberGenerator(value, Scale::Amount(types, 0)));
  } else {
    Fields fields(value);
    for (int type = 0; type < types.size(); ++type) {
      const auto parse = [&](const Value& amount) {
        return NumberGenerator(amount, Scale::Amount(types, type));
      };
      for (const std::string& name : NamesOf(types, type)) {
        fields.ReadWith(name, parse, amounts[type]);
      }
    }
    RETURN_IF_ERROR(FinishAmounts(fields));
  }
  return Generator<Resources>([amounts = std::move(amounts)](Random& random) {
    Resources size;
    int type = 0;
    for (const Generator<double>& draw : amounts) size[type++] = As<int64_t>(draw(random));
    return size;
  });
}

}  // namespace

Random::Random(uint64_t seed, std::string_view stream) {
  std::vector<uint32_t> words = {static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)};
  for (const unsigned char byte : stream) words.push_back(byte);
  std::seed_seq sequence(words.begin(), words.end());
  engine_.seed(sequence);
}

double Random::Uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

double Random::Exponential() { return -std::log1p(-Uniform()); }

Result<Generator<std::string>> TextGenerator(const Value& value) {
  return OneOf<std::string>(value, [](const Value& item) -> Result<Generator<std::string>> {
    ASSIGN_OR_RETURN(std::string text, TextOf(item));
    return Always(std::move(text));
  });
}

Result<Generator<double>> NumberGenerator(const Value& value, const Scale& scale) {
  return OneOf<double>(value, [&](const Value& item) -> Result<Generator<double>> {
    if (item.kind == Value::Kind::kTable) {
      Fields fields(item);
      return fields.Find("mean") ? Exponential(fields, scale) : Range(fields, scale);
    }
    ASSIGN_OR_RETURN(const double number, NumberOf(item, scale));
    return Always(number);
  });
}

Result<Generator<Resources>> SizeGenerator(const Value& value, const ResourceTypes& types) {
  return OneOf<Resources>(value, [&](const Value& item) { return OneSize(item, types); });
}

}  // namespace heddle::simulator

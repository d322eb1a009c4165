#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/resources.h"
#include "common/status.h"

namespace heddle {

class SettingsReader;

// Gives names and units to the positions of a Resources.
class ResourceTypes {
 public:
  struct Type {
    bool operator==(const Type&) const = default;
    std::string name;
    std::string unit;  // "", or one of Hadoop's: "k", "Mi", "G" and so on.
  };

  // The largest amount of one type on a node or in a container. Sums then cannot overflow.
  static constexpr int64_t kMaxAmount = int64_t{1} << 44;

  // Memory and vcores only.
  ResourceTypes() = default;

  // Adds those of yarn.resource-types.
  static ResourceTypes Read(SettingsReader& reader);

  bool operator==(const ResourceTypes&) const = default;

  int size() const { return static_cast<int>(types_.size()); }
  const Type& operator[](int type) const { return types_[type]; }
  std::optional<int> Find(std::string_view name) const;
  // Also takes "memory", as schedulers' files do.
  std::optional<int> FindLoosely(std::string_view name) const;

  // `amount` of `unit` in the unit of `type`, rounded up. An empty `unit` means that type's own.
  Result<int64_t> Convert(int type, int64_t amount, std::string_view unit) const;

  // The same, from text such as "4Gi" or "512".
  Result<int64_t> ParseAmount(int type, std::string_view text) const;

  // Sets each amount for which the key `prefix` + name + `suffix` is set.
  void ReadAmounts(SettingsReader& reader, std::string_view prefix, std::string_view suffix,
                   Resources& amounts) const;

  // "2048 MB, 2 vcores, 1 yarn.io/gpu". Leaves out what is unlimited, and other types at zero.
  std::string Describe(const Resources& amounts) const;

 private:
  std::vector<Type> types_{{"memory-mb", "Mi"}, {"vcores", ""}};
};

}  // namespace heddle

#pragma once

#include <string>
#include <vector>

#include "common/config.h"
#include "nodemanager/localizer/resource.h"

namespace heddle::nodemanager {

// Finds the web addresses of the NameNodes behind a URL, in core-site.xml and hdfs-site.xml.
class NameNodes {
 public:
  NameNodes() = default;
  explicit NameNodes(Config config) : config_(std::move(config)) {}

  // With the scheme of fs.defaultFS if it has none, and likewise its host.
  Resource Qualify(Resource resource) const;

  // Such as "http://host:9870". A name service with HA has several.
  Result<std::vector<std::string>> Of(const Resource& resource) const;

 private:
  std::string Value(const std::string& key) const;
  std::vector<std::string> KeySuffixes(const std::string& authority) const;

  Config config_;
};

}  // namespace heddle::nodemanager

// The pages that both daemons have for monitoring: /conf, /jmx and /metrics.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/config.h"
#include "rpc/http/json.h"

namespace heddle::rpc {

// The release of Hadoop whose API is served. Clients choose their calls by it.
inline constexpr const char* kHadoopVersion = "3.4.2";
std::string BuildVersion();

// What the site sets, with secrets hidden.
HttpResponse ShowConfig(const Config& config, const HttpRequest& request);

// `name` is such as "QueueMetrics,q0=root".
Json Bean(std::string_view service, const std::string& name, Fields attributes);
// Those that the parameter `qry` or `get` selects.
HttpResponse ShowBeans(const std::vector<Json>& beans, const HttpRequest& request);

// One scrape for Prometheus.
class Metrics {
 public:
  using Labels = std::map<std::string, std::string>;

  // It starts with those of the process.
  Metrics();

  // It is a counter if its name ends in "_total". "heddle_" is put before the name.
  void Add(const std::string& name, const char* help, int64_t value, const Labels& labels = {});
  HttpResponse Show() const;

 private:
  struct Family {
    const char* help = nullptr;
    std::vector<std::pair<Labels, int64_t>> series;
  };

  std::map<std::string, Family> families_;
};

}  // namespace heddle::rpc

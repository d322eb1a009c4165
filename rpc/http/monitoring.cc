#include "rpc/http/monitoring.h"

#include <fnmatch.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "common/address.h"
#include "common/text.h"
#include "rpc/convert.h"
#include "rpc/security/secrets.h"

namespace heddle::rpc {
namespace {

std::string AsXml(const Json& property) {
  const auto text = [&](const char* name) {
    return EscapeXml(ValidUtf8(property.value(name, "")));
  };
  return fmt::format("<property><name>{}</name><value>{}</value><source>{}</source></property>\n",
                     text("key"), text("value"), text("resource"));
}

// Both are "domain:key=value,key=value". In the pattern, each part may have wildcards, and a lone
// "*" allows more keys.
bool Selects(const std::string& pattern, const std::string& name) {
  const auto parts_of = [](const std::string& text) {
    return Split(text.substr(text.find(':') + 1), ',');
  };
  const auto domain_of = [](const std::string& text) { return text.substr(0, text.find(':')); };
  const auto is_like = [](const std::string& wanted, const std::string& text) {
    return fnmatch(wanted.c_str(), text.c_str(), 0) == 0;
  };
  const std::vector<std::string> own = parts_of(name);
  std::vector<std::string> wanted = parts_of(pattern);
  const bool allows_more = std::erase(wanted, "*") > 0;
  return is_like(domain_of(pattern), domain_of(name)) &&
         (allows_more || wanted.size() == own.size()) &&
         std::ranges::all_of(wanted, [&](const std::string& part) {
           return std::ranges::any_of(own, std::bind_front(is_like, part));
         });
}

}  // namespace

std::string BuildVersion() { return "Heddle " HEDDLE_VERSION; }

HttpResponse ShowConfig(const Config& config, const HttpRequest& request) {
  const Secrets secrets(config);
  const auto describe = [&](const std::string& key) {
    const Config::Entry* entry = config.Find(key);
    return Object({{"key", key},
                   {"value", secrets.Show(config, key).value_or("")},
                   {"resource", entry == nullptr ? "default" : entry->file}});
  };
  const bool wants_json = request.Header("accept").find("json") != std::string::npos;
  const auto xml = [](const std::string& text) {
    return HttpResponse{"200 OK",
                        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + text,
                        {{"Content-Type", "text/xml; charset=utf-8"}}};
  };
  if (const std::string key(Config::CurrentName(request.Parameter("name"))); !key.empty()) {
    const Result<std::optional<std::string>> value = config.Get(key);
    if (value.ok() && !*value) {
      return HttpResponse::Of(Error(Code::kUnsupported, "{} is not set", Truncate(key, 200)));
    }
    return wants_json ? Respond({{"property", describe(key)}}) : xml(AsXml(describe(key)));
  }
  const Json all =
      Array(config.entries(), [&](const auto& entry) { return describe(entry.first); });
  if (wants_json) return Respond({{"properties", all}});
  std::string text = "<configuration>\n";
  for (const Json& property : all) text += AsXml(property);
  return xml(text + "</configuration>\n");
}

Json Bean(std::string_view service, const std::string& name, Fields attributes) {
  Json bean = Object({{"name", fmt::format("Hadoop:service={},name={}", service, name)},
                      {"modelerType", name},
                      {"tag.Context", "yarn"},
                      {"tag.Hostname", HostName()}});
  Add(bean, attributes);
  return bean;
}

HttpResponse ShowBeans(const std::vector<Json>& beans, const HttpRequest& request) {
  const std::string get = request.Parameter("get");
  const size_t split = get.find("::");
  if (!get.empty() && split == std::string::npos) {
    return HttpResponse::Of({Code::kInvalid, "`get` must be BEAN::ATTRIBUTE"});
  }
  const std::string pattern = get.empty() ? request.Parameter("qry") : get.substr(0, split);
  const std::string attribute = get.empty() ? "" : get.substr(split + 2);
  Json chosen = Json::array();
  for (const Json& bean : beans) {
    if (!pattern.empty() && !Selects(pattern, bean.at("name"))) continue;
    if (get.empty()) {
      chosen.push_back(bean);
    } else if (bean.contains(attribute)) {
      chosen.push_back(Object({{"name", bean.at("name")},
                               {"modelerType", bean.at("modelerType")},
                               {attribute, bean.at(attribute)}}));
    }
  }
  return Respond({{"beans", std::move(chosen)}});
}

Metrics::Metrics() {
  Add("build_info", "Always 1, with the release.", 1, {{"version", HEDDLE_VERSION}});
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  Add("resident_memory_bytes", "The daemon's own memory.", pages * getpagesize());
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  Add("cpu_seconds_total", "The daemon's own processor time.",
      usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
}

void Metrics::Add(const std::string& name, const char* help, int64_t value, const Labels& labels) {
  Family& family = families_["heddle_" + name];
  family.help = help;
  family.series.emplace_back(labels, value);
}

HttpResponse Metrics::Show() const {
  std::vector<prometheus::MetricFamily> all;
  for (const auto& [name, family] : families_) {
    const auto type =
        name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
    all.push_back({name, family.help, type});
    for (const auto& [labels, value] : family.series) {
      prometheus::ClientMetric& metric = all.back().metric.emplace_back();
      for (const auto& [key, text] : labels) metric.label.push_back({key, ValidUtf8(text)});
      metric.counter.value = metric.gauge.value = static_cast<double>(value);
    }
  }
  return {"200 OK",
          prometheus::TextSerializer().Serialize(all),
          {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}};
}

}  // namespace heddle::rpc

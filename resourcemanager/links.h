#pragma once

#include <string>

#include "cluster/records.h"

namespace heddle::resourcemanager {

// Where browsers are sent. Each is like "http://host:8088".
struct Links {
  static std::string PageOf(const ApplicationId& id) { return "/cluster/app/" + id.ToString(); }
  static std::string ProxyPathOf(const ApplicationId& id) { return "/proxy/" + id.ToString(); }

  // Blank if the viewer may not see the attempt.
  std::string TrackingUrl(const cluster::AttemptReport& attempt) const {
    if (attempt.id.number < 0) return "";
    // As on Hadoop, an AM that runs outside the cluster is reached directly.
    if (!attempt.master && !attempt.endpoint.tracking_url.empty())
      return attempt.endpoint.tracking_url;
    if (attempt.state > cluster::AttemptState::kFinished)
      return web + PageOf(attempt.id.application);
    return fmt::format("{}{}/", proxy, ProxyPathOf(attempt.id.application));
  }

  std::string web;
  std::string proxy;  // The same, unless the site runs one apart.
};

}  // namespace heddle::resourcemanager

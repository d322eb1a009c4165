#pragma once

#include <vector>

#include "cluster/reports/reports.h"
#include "proto/heddle/api.pb.h"
#include "resourcemanager/links.h"

namespace heddle::resourcemanager::api {

// Sorts the applications that match a request, and cuts out the page that it wants.
class Listing {
 public:
  // `types` and `links` must outlive it.
  Listing(v1::ListRequest request, const ResourceTypes& types, const Links& links)
      : request_(std::move(request)), types_(types), links_(links) {}

  // In the order of their ids.
  void Add(const cluster::ApplicationReport& report);
  v1::ListResponse Finish();

 private:
  struct Row {
    std::tuple<std::string, int64_t, int64_t> key;
    std::unique_ptr<v1::Application> wire;
  };

  bool Precedes(const Row& a, const Row& b) const {
    return request_.descending() ? b.key < a.key : a.key < b.key;
  }

  const v1::ListRequest request_;
  const ResourceTypes& types_;
  const Links& links_;
  std::vector<Row> rows_;  // A heap, with the last to be shown on top.
  int total_ = 0;
};

}  // namespace heddle::resourcemanager::api

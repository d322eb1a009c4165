#include "resourcemanager/api/listing.h"

#include <algorithm>

#include "common/text.h"
#include "resourcemanager/api/wire.h"

namespace heddle::resourcemanager::api {
namespace {

std::pair<std::string, int64_t> KeyOf(const cluster::ApplicationReport& report,
                                      v1::ListRequest::Order order) {
  switch (order) {
    case v1::ListRequest::BY_NAME:
      return {ToLower(Truncate(report.name, 200)), 0};
    case v1::ListRequest::BY_USER:
      return {report.user, 0};
    case v1::ListRequest::BY_QUEUE:
      return {report.queue, 0};
    case v1::ListRequest::BY_STATE:
      return {"",
              static_cast<int64_t>(report.state) << 32 |
                  (report.reason && report.reason->place > 0 ? report.reason->place : INT32_MAX)};
    case v1::ListRequest::BY_MEMORY:
      return {"", report.used.memory_mb()};
    default:
      return {};
  }
}

}  // namespace

void Listing::Add(const cluster::ApplicationReport& report) {
  const auto precedes = std::bind_front(&Listing::Precedes, this);
  auto [text, number] = KeyOf(report, request_.order());
  Row row{{std::move(text), number, total_++}};
  if (request_.limit() > 0 && rows_.size() == size_t{request_.offset()} + request_.limit()) {
    if (!precedes(row, rows_.front())) return;
    std::ranges::pop_heap(rows_, precedes);
    rows_.pop_back();
  }
  row.wire = std::make_unique<v1::Application>(ToWire(report, types_, links_));
  rows_.push_back(std::move(row));
  std::ranges::push_heap(rows_, precedes);
}

v1::ListResponse Listing::Finish() {
  std::ranges::sort_heap(rows_, std::bind_front(&Listing::Precedes, this));
  v1::ListResponse response;
  response.set_total(total_);
  for (size_t i = request_.offset(); i < rows_.size(); ++i) {
    response.mutable_applications()->AddAllocated(rows_[i].wire.release());
  }
  return response;
}

}  // namespace heddle::resourcemanager::api

// JSON in the forms that Hadoop's REST API has.

#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "rpc/http/server.h"

namespace heddle::rpc {

using Json = nlohmann::ordered_json;

struct Field {
  std::string name;
  mutable Json value;  // So that it can be moved out of a list.
};
using Fields = std::initializer_list<Field>;

// Fields that are null are left out. A name may be repeated.
void Add(Json& object, Fields fields);
Json Object(Fields fields);

template <typename T>
Json When(bool is_there, T&& value) {
  return is_there ? Json(std::forward<T>(value)) : Json();
}

// Bytes that are not UTF-8 are replaced.
std::string Dump(const Json& value);
inline HttpResponse Respond(Fields fields) { return HttpResponse::Json(Dump(Object(fields))); }

template <typename Items, typename Describe>
Json Array(const Items& items, const Describe& describe) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(describe(item));
  return array;
}

// {"apps": {"app": [...]}}, or with no items {"apps": {}}. It holds one item's tree at a time.
template <typename Items, typename Describe>
HttpResponse RespondWithList(std::string_view outer, std::string_view inner, const Items& items,
                             const Describe& describe) {
  if (items.empty()) return Respond({{std::string(outer), Json::object()}});
  std::string text = fmt::format(R"({{"{}":{{"{}":[)", outer, inner);
  for (const auto& item : items) text.append(Dump(describe(item))).push_back(',');
  text.back() = ']';
  return HttpResponse::Json(std::move(text += "}}"));
}

// A place in a request's body. As on Hadoop, a number or a flag may be in quotes, and one item
// stands for a list. The first fault is kept in `fault`, and reading goes on with empty values.
class JsonReader {
 public:
  // Both must outlive it.
  JsonReader(const Json& body, Status& fault) : JsonReader(&body, "", fault) {}

  static Result<Json> Parse(const std::string& body);

  JsonReader operator[](const std::string& name) const;
  bool exists() const { return value_ != nullptr && !value_->is_null(); }
  bool is_empty() const { return !exists() || value_->empty(); }
  // The same place, which is a fault unless it exists.
  const JsonReader& Needed() const;

  std::string Text() const;
  bool Flag() const;
  int64_t Int64(int64_t otherwise = 0) const;
  int32_t Int32() const;
  std::vector<JsonReader> Items() const;

  void Reject(std::string_view why) const;

 private:
  JsonReader(const Json* value, std::string path, Status& fault)
      : value_(value), path_(std::move(path)), fault_(&fault) {}

  const Json* value_;
  std::string path_;
  Status* fault_;
};

}  // namespace heddle::rpc

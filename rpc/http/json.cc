#include "rpc/http/json.h"

#include <utility>

#include "common/text.h"

namespace heddle::rpc {

void Add(Json& object, Fields fields) {
  auto& members = object.get_ref<Json::object_t&>();
  members.reserve(members.size() + fields.size());
  for (const Field& field : fields) {
    if (!field.value.is_null()) members.emplace_back(field.name, std::move(field.value));
  }
}

Json Object(Fields fields) {
  Json object = Json::object();
  Add(object, fields);
  return object;
}

std::string Dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Result<Json> JsonReader::Parse(const std::string& body) {
  // An ordered object copies its members as it grows, and searches them for each new name.
  constexpr int kMaxDepth = 32;
  constexpr int kMaxMembers = 100;
  std::vector<int> members(kMaxDepth + 1);
  const auto limit = [&](int depth, Json::parse_event_t event, const Json&) {
    if (depth >= kMaxDepth) throw std::length_error(fmt::format("it nests {} deep", kMaxDepth));
    if (event == Json::parse_event_t::object_start) members[depth + 1] = 0;
    if (event == Json::parse_event_t::key && ++members[depth] > kMaxMembers) {
      throw std::length_error(fmt::format("an object has over {} fields", kMaxMembers));
    }
    return true;
  };
  try {
    return Json::parse(body, limit);
  } catch (const std::exception& error) {
    return Error(Code::kInvalid, "The body is not JSON that can be read: {}",
                 Truncate(error.what(), 500));
  }
}

JsonReader JsonReader::operator[](const std::string& name) const {
  if (exists() && !value_->is_object()) Reject("must be an object");
  const Json* member = exists() && value_->contains(name) ? &value_->at(name) : nullptr;
  return {member, path_.empty() ? name : path_ + "." + name, *fault_};
}

const JsonReader& JsonReader::Needed() const {
  if (!exists()) Reject("is missing");
  return *this;
}

std::string JsonReader::Text() const {
  if (!exists()) return "";
  if (value_->is_string()) return value_->get<std::string>();
  if (value_->is_primitive()) return value_->dump();
  Reject("must be text");
  return "";
}

bool JsonReader::Flag() const {
  const std::string text = ToLower(Text());
  if (exists() && text != "true" && text != "false") Reject("must be true or false");
  return text == "true";
}

int64_t JsonReader::Int64(int64_t otherwise) const {
  const std::optional<int64_t> number = ParseInt(Text());
  if (exists() && !number) Reject("must be a whole number");
  return number.value_or(otherwise);
}

int32_t JsonReader::Int32() const {
  const int64_t number = Int64();
  if (!std::in_range<int32_t>(number)) Reject("is too large");
  return static_cast<int32_t>(number);
}

std::vector<JsonReader> JsonReader::Items() const {
  if (!exists()) return {};
  if (!value_->is_array()) return {*this};
  std::vector<JsonReader> items;
  for (const Json& item : *value_) {
    items.push_back({&item, fmt::format("{}[{}]", path_, items.size()), *fault_});
  }
  return items;
}

void JsonReader::Reject(std::string_view why) const {
  if (fault_->ok())
    *fault_ = Error(Code::kInvalid, "{} {}", path_.empty() ? "The body" : path_, why);
}

}  // namespace heddle::rpc

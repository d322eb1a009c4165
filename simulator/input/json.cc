#include <algorithm>
#include <istream>
#include <nlohmann/json.hpp>
#include <streambuf>

#include "simulator/input/value.h"

namespace heddle::simulator {
namespace {

// In one object. A Rumen job has about a hundred for each task.
constexpr int64_t kMaxValues = 16'000'000;

// Lends a text to the parser, which does not say on what line it is.
class Cursor : public std::streambuf {
 public:
  explicit Cursor(const std::string& text) : counted_(const_cast<char*>(text.data())) {
    setg(counted_, counted_, counted_ + text.size());
  }

  int Line() {
    line_ += static_cast<int>(std::count(counted_, gptr(), '\n'));
    counted_ = gptr();
    return line_;
  }

  bool AtEnd() const {
    return std::string_view(gptr(), egptr()).find_first_not_of(" \t\r\n") == std::string::npos;
  }

 private:
  char* counted_;
  int line_ = 1;
};

// Builds one object at a time, and hands it over.
class Builder : public nlohmann::json::json_sax_t {
 public:
  Builder(const Source& source, Cursor& cursor, const std::function<Status(const Value&)>& visit)
      : source_(source), cursor_(cursor), visit_(visit) {}

  const Status& status() const { return status_; }

  bool null() override { return true; }
  bool binary(binary_t&) override { return true; }
  bool boolean(bool flag) override { return Scalar(fmt::format("{}", flag)); }
  bool number_integer(int64_t number) override { return Scalar(std::to_string(number)); }
  bool number_unsigned(uint64_t number) override { return Scalar(std::to_string(number)); }
  bool number_float(double, const std::string& text) override { return Scalar(text); }
  bool string(std::string& text) override { return Scalar(text); }
  bool start_object(size_t) override { return Open(Value::Kind::kTable); }
  bool end_object() override { return Close(); }
  // A list around the objects is passed over.
  bool start_array(size_t) override { return open_.empty() || Open(Value::Kind::kList); }
  bool end_array() override { return open_.empty() || Close(); }

  bool key(std::string& name) override {
    key_ = name;
    return true;
  }

  bool parse_error(size_t, const std::string&, const nlohmann::json::exception& error) override {
    // Its own count of lines starts again with each object.
    std::string_view words = error.what();
    if (const size_t colon = words.find(": "); colon != std::string_view::npos) {
      words.remove_prefix(colon + 2);
    }
    return Fail(words);
  }

 private:
  bool Fail(std::string_view message) {
    status_ = Value{.line = cursor_.Line(), .source = &source_}.Fault(message);
    return false;
  }

  bool Open(Value::Kind kind) {
    if (open_.size() > Value::kMaxDepth) return Fail("it is nested too deeply");
    if (++values_ > kMaxValues) {
      return Fail(fmt::format("an object may hold at most {} values", kMaxValues));
    }
    Value value{.kind = kind, .line = cursor_.Line(), .source = &source_};
    if (!open_.empty())
      value.key = open_.back().kind == Value::Kind::kList ? open_.back().key : key_;
    open_.push_back(std::move(value));
    return true;
  }

  bool Close() {
    Value value = std::move(open_.back());
    open_.pop_back();
    if (open_.empty()) {
      values_ = 0;
      status_ = visit_(value);
    } else {
      open_.back().items.push_back(std::move(value));
    }
    return status_.ok();
  }

  bool Scalar(std::string text) {
    if (open_.empty()) return Fail("a JSON object is expected here");
    if (!Open(Value::Kind::kScalar)) return false;
    open_.back().text = std::move(text);
    return Close();
  }

  const Source& source_;
  Cursor& cursor_;
  const std::function<Status(const Value&)>& visit_;
  std::vector<Value> open_;  // The outermost first.
  std::string key_;
  int64_t values_ = 0;
  Status status_;
};

}  // namespace

Status ForEachJsonObject(const Source& source, const std::function<Status(const Value&)>& visit) {
  Cursor cursor(source.text);
  std::istream stream(&cursor);
  Builder builder(source, cursor, visit);
  while (builder.status().ok() && !cursor.AtEnd()) {
    nlohmann::json::sax_parse(stream, &builder, nlohmann::json::input_format_t::json,
                              /*strict=*/false, /*ignore_comments=*/true);
  }
  return builder.status();
}

}  // namespace heddle::simulator

#include "simulator/input/value.h"

#include <algorithm>

#include "common/text.h"

namespace heddle::simulator {

const Value* Value::Find(std::string_view name) const {
  const auto item = std::ranges::find(items, name, &Value::key);
  return kind == Kind::kTable && item != items.end() ? &*item : nullptr;
}

Status Value::Fault(std::string_view message) const {
  const Status fault(Code::kInvalid, Truncate(message, 400));
  return (key.empty() ? fault : fault.In(Truncate(key, 100))).In(Where());
}

}  // namespace heddle::simulator

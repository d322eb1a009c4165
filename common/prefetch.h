#pragma once

#include <cstddef>

namespace heddle {

// Starts to load the first `bytes` of an object. In a large cluster, most of a grant's time goes on
// waiting for memory, and loads that are started together wait together.
template <typename T>
// NOLINTNEXTLINE(bugprone-sizeof-expression): the object may itself be a pointer.
void Prefetch(const T* object, size_t bytes = sizeof(T)) {
  constexpr size_t kLineBytes = 64;
  const auto* start = reinterpret_cast<const char*>(object);
  for (size_t offset = 0; offset < bytes; offset += kLineBytes) __builtin_prefetch(start + offset);
  __builtin_prefetch(start + bytes - 1);
}

}  // namespace heddle

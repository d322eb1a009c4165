#include <cstdint>

#include "common/files.h"
#include "fuzz/target.h"

// Adds the seeds to the corpus, if the last argument is that folder.
// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const heddle::fs::path corpus = (*argv)[*argc - 1];
  int number = 0;
  for (const std::string& seed : heddle::fuzz::Seeds()) {
    std::ignore = heddle::WriteFile(corpus / fmt::format("seed-{}", ++number), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  heddle::fuzz::Run({reinterpret_cast<const char*>(data), size});
  return 0;
}

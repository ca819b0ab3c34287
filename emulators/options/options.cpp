#include "emulators/options/options.h"

#include <charconv>
#include <mutex>
#include <stdexcept>

namespace cl2cm {
namespace {

// Removes the text up to the separator, and returns it.
std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

bool parseNumber(std::string_view text, unsigned& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

EmulatorOptions::EmulatorOptions(std::string_view text, const GpuTarget& defaultGpu) : gpu_(&defaultGpu) {
  while (!text.empty()) {
    const std::string_view option = takeUntil(text, ',');
    std::string_view value = option;
    const std::string_view key = takeUntil(value, '=');
    bool valid = false;
    if (key == "gpu") {
      gpu_ = findGpuTarget(value);
      valid = gpu_ != nullptr;
    } else if (key == "also") {
      valid = otherGpus_.emplace_back(findGpuTarget(value)) != nullptr;
    } else if (key == "timeouts") {
      valid = parseNumber(value, timeouts_);
    } else if (key == "fail") {
      unsigned& calls = callsUntilFailure_[std::string(takeUntil(value, ':'))];
      valid = parseNumber(value.empty() ? "1" : value, calls);
    }
    if (!valid) {
      throw std::invalid_argument("'" + std::string(option) +
                                  "' is none of gpu=TARGET, also=TARGET, timeouts=N and fail=METHOD[:N]");
    }
  }
}

bool EmulatorOptions::fails(std::string_view method) {
  const auto entry = callsUntilFailure_.find(method);
  if (entry == callsUntilFailure_.end()) return false;
  // A host may open the device again after a failure, so calls are counted over the whole process.
  static std::mutex mutex;
  static auto& calls = *new std::map<std::string, unsigned>;
  const std::lock_guard lock(mutex);
  return ++calls[entry->first] == entry->second;
}

}  // namespace cl2cm

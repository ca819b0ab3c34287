// What all processes of one `cl2cm run` have done. It lives in a file that each maps, so a crash loses nothing.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace cl2cm::session {

class Tally {
 public:
  struct Unmap {
    void operator()(Tally* tally) const;
  };
  using Mapping = std::unique_ptr<Tally, Unmap>;

  // Throws std::system_error.
  static Mapping create(const std::string& sessionDirectory);
  // Null when the session has ended.
  static Mapping open(const std::string& sessionDirectory);

  // The first process to call this names the back end.
  void setBackend(std::string_view name, std::string_view note);
  void countBuild(bool succeeded) { ++(succeeded ? builds_ : failedBuilds_); }
  void countLaunch(std::string_view programKey, std::string_view kernel);
  void countFailure() { ++failures_; }

  // Why an automatic choice fell to the CPU.
  std::string note() const { return note_; }
  uint64_t launches() const { return launches_; }
  // Starts with "no kernel ran", and goes on with what is known of the cause.
  std::string whyNoLaunch(bool wasCutShort) const;
  // The line that ends a run.
  std::string summary(bool wasCutShort) const;

 private:
  static constexpr uint32_t kKernelSlots = 1 << 14;

  std::atomic<uint64_t> launches_;
  std::atomic<uint64_t> failures_;
  std::atomic<uint64_t> kernels_;
  std::atomic<uint64_t> builds_;
  std::atomic<uint64_t> failedBuilds_;
  std::atomic<bool> hasBackend_;
  char backend_[32];
  char note_[256];
  std::atomic<uint64_t> kernelHashes_[kKernelSlots];  // an open-addressed set
};

}  // namespace cl2cm::session

#include "tools/tally/tally.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "common/system/files.h"
#include "common/system/hash.h"
#include "common/system/text.h"

namespace cl2cm::session {
namespace {

std::string tallyPath(const std::string& sessionDirectory) { return sessionDirectory + "/tally"; }

}  // namespace

void Tally::Unmap::operator()(Tally* tally) const { munmap(tally, sizeof(Tally)); }

Tally::Mapping Tally::create(const std::string& sessionDirectory) {
  const std::string path = tallyPath(sessionDirectory);
  support::writeFileAtomically(path, std::string(sizeof(Tally), '\0'), 0600);
  Mapping tally = open(sessionDirectory);
  if (!tally) throw std::system_error(errno, std::generic_category(), "cannot map " + path);
  return tally;
}

Tally::Mapping Tally::open(const std::string& sessionDirectory) {
  const support::Descriptor file(::open(tallyPath(sessionDirectory).c_str(), O_RDWR | O_CLOEXEC));
  if (!file || lseek(file.get(), 0, SEEK_END) != sizeof(Tally)) return nullptr;
  void* memory = mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  return Mapping(memory == MAP_FAILED ? nullptr : static_cast<Tally*>(memory));
}

void Tally::setBackend(std::string_view name, std::string_view note) {
  if (hasBackend_.exchange(true)) return;
  name.copy(backend_, sizeof backend_ - 1);
  note.substr(0, note.find('\n')).copy(note_, sizeof note_ - 1);
}

void Tally::countLaunch(std::string_view programKey, std::string_view kernel) {
  ++launches_;
  const uint64_t hash = (support::hash64(kernel) ^ support::hash64(programKey)) | 1;
  for (uint32_t probe = 0; probe < kKernelSlots; ++probe) {
    std::atomic<uint64_t>& slot = kernelHashes_[((hash >> 1) + probe) % kKernelSlots];
    uint64_t found = slot;
    if (found == 0 && slot.compare_exchange_strong(found, hash)) {
      ++kernels_;
      return;
    }
    if (found == hash) return;
  }
}

std::string Tally::whyNoLaunch(bool wasCutShort) const {
  if (failedBuilds_) return "no kernel ran, and " + support::counted(failedBuilds_, "build") + " failed";
  if (wasCutShort) return "no kernel ran before a signal came";
  if (!hasBackend_) return "no kernel ran, as the host opened no OpenCL device";
  if (builds_ == 0) return "no kernel ran, as the host built no OpenCL program";
  return "no kernel ran, though the host built " + support::counted(builds_, "program");
}

std::string Tally::summary(bool wasCutShort) const {
  std::string line = hasBackend_ ? "back end " + std::string(backend_) : "no back end in use";
  line += ", " + support::counted(kernels_, "kernel") + ", " + support::counted(launches_, "launch", "launches");
  if (failures_) line += ", " + std::to_string(failures_) + " failed";
  if (launches_ == 0) return line + "; warning: " + whyNoLaunch(wasCutShort);
  return note_[0] ? line + " (" + note_ + ")" : line;
}

}  // namespace cl2cm::session

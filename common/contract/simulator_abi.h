// What the runtime asks of the instruction simulator beside running containers, which goes through CmDevice.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cl2cm {

struct ExecutedCost {
  uint64_t cycles = 0;  // of issue, so a wide instruction counts for more
  uint64_t instructions = 0;
  uint64_t messages = 0;  // to memory, SLM or the sampler; no fences, barriers or ends of threads
  uint64_t bytes = 0;     // that those messages read or write
  uint64_t threads = 0;

  ExecutedCost& operator+=(const ExecutedCost& other) {
    cycles += other.cycles;
    instructions += other.instructions;
    messages += other.messages;
    bytes += other.bytes;
    threads += other.threads;
    return *this;
  }
};

struct SurfaceState {
  enum class Shape : uint8_t { Null, Buffer, Image1D, Image1DArray, Image2D, Image2DArray, Image3D };

  Shape shape = Shape::Null;
  std::byte* data = nullptr;
  uint64_t size = 0;
  std::array<uint32_t, 3> extent{1, 1, 1};  // in pixels; an array's layers are the last
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;
  uint32_t channelOrder = 0;  // as image_formats.h has them
  uint32_t channelType = 0;
};

struct MappedRange {
  std::byte* data = nullptr;
  uint64_t size = 0;
  const std::byte* address = data;  // at which the device finds it
};

// One of these is set, or none for a null pointer.
struct ZebinArgument {
  std::string value;
  SurfaceState memory;
  uint32_t localBytes = 0;
  uint32_t sampler = 0;  // SamplerBits
};

struct ZebinLaunch {
  std::vector<ZebinArgument> arguments;
  uint32_t dimensions = 3;
  std::array<uint32_t, 3> groups{1, 1, 1};
  std::array<uint32_t, 3> localSize{1, 1, 1};  // in work-items, which for CM are threads
  std::array<uint32_t, 3> globalOffset{};
  std::vector<MappedRange> resident;  // beside the arguments' memory
};

// These report failure by throwing std::runtime_error.
class SimulatedKernel {
 public:
  virtual ~SimulatedKernel() = default;
  virtual ExecutedCost run(const ZebinLaunch& launch) const = 0;
};

class Simulator {
 public:
  virtual std::unique_ptr<SimulatedKernel> loadZebin(std::string_view gpu, std::string_view zebin,
                                                     const std::string& kernel) = 0;
  // What the software CmDevice has executed for the calling thread since its last call.
  virtual ExecutedCost takeDeviceCost() = 0;

 protected:
  ~Simulator() = default;
};

// The software CmDevice's library exports an extern "C" function of this type and name.
using OpenSimulator = Simulator*();
inline constexpr const char* kOpenSimulatorSymbol = "cl2cmOpenSimulator";

}  // namespace cl2cm

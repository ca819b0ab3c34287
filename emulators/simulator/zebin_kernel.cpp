#include "emulators/simulator/zebin_kernel.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/contract/specialization.h"
#include "emulators/simulator/hardware_thread.h"

namespace cl2cm::sim {
namespace {

using Triple = std::array<uint32_t, 3>;

constexpr uint32_t kPrintfBytes = 1 << 20;

uint32_t roundUp(uint32_t value, uint32_t step) { return (value + step - 1) / step * step; }
uint64_t addressOf(const void* data) { return reinterpret_cast<uintptr_t>(data); }
MappedRange rangeOf(const std::string& bytes) {
  return {reinterpret_cast<std::byte*>(const_cast<char*>(bytes.data())), bytes.size()};
}

template <typename T>
std::string bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename T>
void place(std::vector<T>& table, size_t index, const T& entry) {
  table.resize(std::max(table.size(), index + 1));
  table[index] = entry;
}

// Turns one launch into payloads and tables.
class Binder {
 public:
  Binder(const ZebinKernel& kernel, const std::map<std::string, std::string>& sections, const ZebinLaunch& launch,
         Dispatch& dispatch)
      : kernel_(kernel), sections_(sections), launch_(launch), dispatch_(dispatch) {
    for (const auto& [index, sampler] : kernel.inlineSamplers) place(dispatch.samplers, index, sampler);
    for (const auto& [argument, index] : kernel.bindingTableIndices)
      place(dispatch.bindingTable, index, surfaceOf(argumentAt(argument)));
    // Local arguments follow the kernel's own SLM, in their order.
    for (const ZebinInput& parameter : kernel.parameters()) {
      if (parameter.addressMode != "slm") continue;
      slmOffsets_[parameter.argument] = roundUp(dispatch.slmBytes, std::max(parameter.slmAlignment, 1u));
      dispatch.slmBytes = slmOffsets_[parameter.argument] + argumentAt(parameter.argument).localBytes;
    }
    if (dispatch.slmBytes != 0) dispatch.slmBytes = std::max(std::bit_ceil(dispatch.slmBytes), 1024u);
  }

  std::string sharedInputs(uint32_t size) {
    std::string bytes(size, '\0');
    for (const ZebinInput& input : kernel_.inputs) {
      const std::string value = input.argument >= 0 ? ofArgument(input, argumentAt(input.argument)) : ofLaunch(input);
      value.copy(&bytes[input.offset], input.size);
    }
    return bytes;
  }

  // The local ids of a thread's work-items: a row of words for each dimension, or three words for a CM thread.
  std::string threadInputs(uint32_t thread) const {
    const uint32_t registerBytes = dispatch_.code->machine.registerBytes;
    // Where the hardware delivers the payload, the driver sends a register even to a kernel that reads no id.
    std::string bytes(dispatch_.code->machine.family < Family::XeHpg ? registerBytes : 0, '\0');
    for (const ZebinInput& input : kernel_.threadInputs) {
      bytes.resize(roundUp(input.offset + input.size, registerBytes));
      const uint32_t row = input.type == "packed_local_ids" ? 2 : roundUp(2 * kernel_.simdWidth, registerBytes);
      for (uint32_t lane = 0; lane < kernel_.simdWidth; ++lane) {
        uint32_t item = thread * kernel_.simdWidth + lane;
        for (uint32_t d = 0; d < std::min(input.size / row, 3u); item /= launch_.localSize[d++])
          bytes.replace(input.offset + d * row + 2 * lane, 2, bytesOf<uint16_t>(item % launch_.localSize[d]));
      }
    }
    return bytes;
  }

 private:
  const ZebinArgument& argumentAt(size_t index) const {
    if (index >= launch_.arguments.size()) throw Fault("kernel " + kernel_.name + " takes more arguments than it got");
    return launch_.arguments[index];
  }

  // A buffer's bounds are checked by the dword.
  static SurfaceState surfaceOf(const ZebinArgument& argument) {
    SurfaceState surface = argument.memory;
    surface.size = (surface.size + 3) / 4 * 4;
    return surface;
  }

  std::string bindSampler(const ZebinInput& input, uint32_t sampler) {
    if (input.addressMode != "bindless") {
      place(dispatch_.samplers, input.samplerIndex, sampler);
      return bytesOf(input.samplerIndex);
    }
    const size_t index = roundUp(dispatch_.samplers.size(), 2);
    place(dispatch_.samplers, index, sampler);
    return bytesOf<uint64_t>(index * kSamplerStateBytes);
  }

  std::string ofPointer(const ZebinInput& input, const ZebinArgument& argument) {
    if (input.addressSpace == "sampler") return bindSampler(input, argument.sampler);
    if (input.addressMode == "slm") return bytesOf<uint64_t>(slmOffsets_.at(input.argument));
    if (input.addressMode != "bindless") return bytesOf(addressOf(argument.memory.data));
    dispatch_.bindless.push_back(surfaceOf(argument));
    return bytesOf<uint64_t>((dispatch_.bindless.size() - 1) * kSurfaceStateBytes);
  }

  std::string ofArgument(const ZebinInput& input, const ZebinArgument& argument) {
    const std::string& type = input.type;
    const SurfaceState& memory = argument.memory;
    if (type == "arg_byvalue")
      return argument.value.substr(std::min<size_t>(input.sourceOffset, argument.value.size()));
    if (type == "arg_bypointer") return ofPointer(input, argument);
    if (type == "buffer_address") return bytesOf(addressOf(memory.data));
    if (type == "buffer_size") return bytesOf(memory.size);
    if (type == "buffer_offset" || type == "image_num_mip_levels" || type == "image_srgb_channel_order") return "";
    if (type == "image_width") return bytesOf(memory.extent[0]);
    if (type == "image_height") return bytesOf(memory.extent[1]);
    if (type == "image_depth" || type == "image_array_size") return bytesOf(memory.extent[2]);
    if (type == "image_channel_data_type") return bytesOf(memory.channelType);
    if (type == "image_channel_order") return bytesOf(memory.channelOrder);
    const uint32_t addressing = argument.sampler & kSamplerAddressingBits;
    if (type == "sampler_address") return bytesOf(addressing / 2);
    if (type == "sampler_normalized") return bytesOf<uint32_t>((argument.sampler & kSamplerNormalized) != 0 ? 8 : 0);
    if (type == "sampler_snap_wa")
      return bytesOf<int32_t>(addressing == kSamplerClamp && (argument.sampler & kSamplerLinear) == 0 ? -1 : 0);
    refuse(input);
  }

  std::string ofLaunch(const ZebinInput& input) {
    const std::string& type = input.type;
    const auto& [x, y, z] = launch_.localSize;
    if (type == "global_id_offset") return bytesOf(launch_.globalOffset);
    if (type == "local_size" || type == "enqueued_local_size") return bytesOf(launch_.localSize);
    if (type == "group_count") return bytesOf(launch_.groups);
    if (type == "global_size")
      return bytesOf(Triple{x * launch_.groups[0], y * launch_.groups[1], z * launch_.groups[2]});
    if (type == "work_dimensions") return bytesOf(launch_.dimensions);
    if (type == "private_base_stateless") return bytesOf(kPrivateAddress);
    if (type == "indirect_data_pointer" || type == "scratch_pointer") return "";
    if (type == "inline_sampler") return bindSampler(input, kernel_.inlineSamplers.at(input.samplerIndex));
    if (type == "const_base" || type == "global_base") {
      const auto section = sections_.find(type == "const_base" ? ".data.const" : ".data.global");
      return section == sections_.end() ? "" : bytesOf(addressOf(section->second.data()));
    }
    if (type != "printf_buffer") refuse(input);
    // Nothing reads what the kernel prints.
    printed_ = bytesOf(std::array<uint32_t, 2>{8, kPrintfBytes});
    printed_.resize(kPrintfBytes);
    dispatch_.resident.push_back(rangeOf(printed_));
    return bytesOf(addressOf(printed_.data()));
  }

  [[noreturn]] void refuse(const ZebinInput& input) const {
    throw Fault("kernel " + kernel_.name + " takes a " + input.type + ", which the simulator does not know");
  }

  const ZebinKernel& kernel_;
  const std::map<std::string, std::string>& sections_;
  const ZebinLaunch& launch_;
  Dispatch& dispatch_;
  std::map<int, uint32_t> slmOffsets_;
  std::string printed_;
};

}  // namespace

LoadedZebinKernel::LoadedZebinKernel(const GpuModel& machine, const Zebin& zebin, const std::string& name) {
  const auto found = std::ranges::find(zebin.kernels, name, &ZebinKernel::name);
  if (found == zebin.kernels.end()) throw Fault("the zebin has no kernel " + name);
  kernel_ = *found;
  if (!std::has_single_bit(kernel_.simdWidth) || kernel_.simdWidth > kMaxLanes)
    throw Fault("kernel " + name + " has a width that no thread has");
  for (const ZebinInput& input : kernel_.inputs)
    sharedBytes_ = std::max(sharedBytes_, roundUp(input.offset + input.size, 32));
  const std::string text = ".text." + name;
  for (const auto& [section, bytes] : zebin.sections) {
    if (section == text || !section.starts_with(".text")) sections_[section] = bytes;
  }
  for (const ZebinRelocation& relocation : zebin.relocations) {
    if (sections_.contains(relocation.section)) relocate(relocation);
  }
  code_.emplace(machine, name, kernel_.simdWidth == 1 ? "cm" : "opencl", sections_[text], kernel_.registers);
  sections_.erase(text);
}

void LoadedZebinKernel::relocate(const ZebinRelocation& relocation) {
  uint64_t value = relocation.symbolOffset;
  if (relocation.symbol == "__INTEL_PER_THREAD_OFF") {
    value += sharedBytes_ - std::min(sharedBytes_, kernel_.inlineBytes);
  } else if (relocation.symbol != "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0") {
    if (relocation.symbolSection.starts_with(".text") || !sections_.contains(relocation.symbolSection))
      throw Fault("kernel " + kernel_.name + " refers to " + relocation.symbol + ", and the simulator links only data");
    value += addressOf(sections_[relocation.symbolSection].data());
  }
  const size_t size = relocation.kind == ZebinRelocation::Address ? 8 : 4;
  std::string& section = sections_[relocation.section];
  if (relocation.kind > ZebinRelocation::HighHalf || section.size() < size || relocation.offset > section.size() - size)
    throw Fault("kernel " + kernel_.name + " has a relocation that the simulator cannot apply");
  bytesOf(relocation.kind == ZebinRelocation::HighHalf ? value >> 32 : value).copy(&section[relocation.offset], size);
}

ExecutedCost LoadedZebinKernel::run(const ZebinLaunch& launch) const {
  const uint32_t items = launch.localSize[0] * launch.localSize[1] * launch.localSize[2];
  const uint32_t width = kernel_.simdWidth;
  Dispatch dispatch{.code = &*code_,
                    .groups = launch.groups,
                    .laneMask = width == 1 ? ~0u : lowBits(width),
                    .lastLaneMask = width == 1 ? ~0u : lowBits((items - 1) % width + 1),
                    .hasBarrier = kernel_.hasBarrier,
                    .slmBytes = kernel_.slmBytes,
                    .scratchBytes = kernel_.scratchBytes,
                    .privateBytes = kernel_.privateBytes,
                    .resident = launch.resident};
  for (const ZebinArgument& argument : launch.arguments)
    dispatch.resident.push_back({argument.memory.data, argument.memory.size});
  for (const auto& [name, bytes] : sections_) dispatch.resident.push_back(rangeOf(bytes));

  Binder binder(kernel_, sections_, launch, dispatch);
  const std::string shared = binder.sharedInputs(sharedBytes_);
  const bool loadsPayload = code_->machine.family >= Family::XeHpg;
  if (loadsPayload) dispatch.indirectData = shared.substr(std::min(sharedBytes_, kernel_.inlineBytes));
  for (uint32_t thread = 0; thread < (items + width - 1) / width; ++thread) {
    const std::string own = binder.threadInputs(thread);
    dispatch.payloads.push_back(loadsPayload ? shared.substr(0, kernel_.inlineBytes) : own + shared);
    if (loadsPayload) dispatch.indirectData += own;
  }
  return execute(dispatch);
}

}  // namespace cl2cm::sim

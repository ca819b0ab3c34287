#include "tools/worker/shared_blocks.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "common/contract/cl_names.h"

namespace cl2cm::diff {

void check(cl_int status, const std::string& action) {
  if (status != CL_SUCCESS) throw std::runtime_error("could not " + action + " (" + errorName(status) + ")");
}

// cl2cm maps a buffer where it lies.
char* SharedBlocks::mapVariables(cl_map_flags flags, uint64_t size) const {
  cl_int status = CL_SUCCESS;
  void* data = clEnqueueMapBuffer(queue_, variables_, CL_TRUE, flags, 0, size, 0, nullptr, nullptr, &status);
  check(status, "reach the program's variables");
  clEnqueueUnmapMemObject(queue_, variables_, data, 0, nullptr, nullptr);
  clFinish(queue_);
  return static_cast<char*>(data);
}

// `use` gets the bytes that the launch may touch.
template <typename Use>
void SharedBlocks::withMapped(size_t index, cl_map_flags flags, const Use& use) const {
  const CaseBlock& block = launch_.blocks[index];
  const std::span bytes(dataOf(index) + block.begin, block.end - block.begin);
  if (bytes.empty()) return;
  if (index == launch_.variablesBlock()) {
    mapVariables(flags, block.size);
    return use(bytes);
  }
  check(clEnqueueSVMMap(queue_, CL_TRUE, flags, bytes.data(), bytes.size(), 0, nullptr, nullptr), "map shared memory");
  use(bytes);
  check(clEnqueueSVMUnmap(queue_, bytes.data(), 0, nullptr, nullptr), "unmap shared memory");
  clFinish(queue_);
}

SharedBlocks::SharedBlocks(cl_context context, cl_command_queue queue, const LaunchCase& launch, bool usesSvm,
                           cl_mem variables)
    : queue_(queue), launch_(launch), variables_(variables), blocks_(launch.blocks.size()) {
  for (size_t i = 0; i < blocks_.size(); ++i) {
    const CaseBlock& block = launch.blocks[i];
    if (i == launch.variablesBlock()) {
      if (variables) blocks_[i] = {mapVariables(CL_MAP_READ, block.size), [](char*) {}};
    } else if (usesSvm && block.address != 0) {
      // The spare byte keeps a pointer to the end apart from the next allocation.
      auto* data = static_cast<char*>(clSVMAlloc(context, CL_MEM_READ_WRITE, block.size + 1, 0));
      check(data ? CL_SUCCESS : CL_OUT_OF_RESOURCES, "allocate shared memory");
      blocks_[i] = {data, [context](char* owned) { clSVMFree(context, owned); }};
    }
    if (!blocks_[i] || block.address == 0) continue;
    inward_.push_back({block.address, block.size, reinterpret_cast<uintptr_t>(dataOf(i))});
    outward_.push_back({inward_.back().to, block.size, block.address});
  }
  std::ranges::sort(inward_, {}, &Move::from);
  std::ranges::sort(outward_, {}, &Move::from);
  for (size_t i = 0; i < blocks_.size(); ++i) {
    if (!blocks_[i]) continue;
    withMapped(i, CL_MAP_WRITE, [&](std::span<char> bytes) {
      readAt(launch.memory->descriptor(), launch.blocks[i].place + launch.blocks[i].begin, bytes.data(), bytes.size());
      movePointersIn(bytes);
    });
  }
}

// Some implementations lack the call, and need none.
void SharedBlocks::declareTo(cl_kernel kernel) const {
  std::vector<void*> pointers;
  for (const std::shared_ptr<char>& block : blocks_) {
    if (block) pointers.push_back(block.get());
  }
  if (!launch_.needsAddresses() || !launch_.signature.followsPointers) return;
  clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, pointers.size() * sizeof(void*), pointers.data());
}

void SharedBlocks::collect(size_t block, char* to) const {
  withMapped(block, CL_MAP_READ, [&](std::span<char> bytes) {
    const std::span copy(to + launch_.blocks[block].begin, bytes.size());
    std::ranges::copy(bytes, copy.begin());
    movePointersOut(copy);
  });
}

void SharedBlocks::movePointers(const std::vector<Move>& moves, std::span<char> bytes) {
  if (moves.empty()) return;
  const uint64_t lowest = moves.front().from;
  const uint64_t range = moves.back().from + moves.back().size - lowest;
  uint64_t word = 0;
  for (size_t at = -reinterpret_cast<uintptr_t>(bytes.data()) % sizeof word; at + sizeof word <= bytes.size();
       at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    if (word - lowest > range) continue;
    const Move& move = *(std::ranges::upper_bound(moves, word, {}, &Move::from) - 1);
    if (word - move.from > move.size) continue;
    word += move.to - move.from;
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

}  // namespace cl2cm::diff

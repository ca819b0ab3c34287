// A case's shared allocations as SVM of the implementation at hand. Pointers to them, which are any aligned words with
// such a value, are moved to their new addresses on the way in and back on the way out.
#pragma once

#include <CL/cl.h>

#include <span>

#include "tools/replay_case/launch_case.h"

namespace cl2cm::diff {

// Throws std::runtime_error, which says that it could not do the action.
void check(cl_int status, const std::string& action);

class SharedBlocks {
 public:
  // Without `usesSvm` it holds no block but that of the program's variables, which needs their buffer. Throws
  // std::runtime_error.
  SharedBlocks(cl_context context, cl_command_queue queue, const LaunchCase& launch, bool usesSvm, cl_mem variables);

  // Null for a block that it does not hold.
  char* dataOf(size_t block) const { return blocks_[block].get(); }
  void declareTo(cl_kernel kernel) const;
  // `to` is where the block starts.
  void collect(size_t block, char* to) const;

  void movePointersIn(std::span<char> bytes) const { movePointers(inward_, bytes); }
  void movePointersOut(std::span<char> bytes) const { movePointers(outward_, bytes); }

 private:
  struct Move {
    uint64_t from;
    uint64_t size;
    uint64_t to;
  };

  static void movePointers(const std::vector<Move>& moves, std::span<char> bytes);
  char* mapVariables(cl_map_flags flags, uint64_t size) const;
  template <typename Use>
  void withMapped(size_t block, cl_map_flags flags, const Use& use) const;

  cl_command_queue queue_;
  const LaunchCase& launch_;
  cl_mem variables_;
  std::vector<std::shared_ptr<char>> blocks_;
  std::vector<Move> inward_;  // both are sorted
  std::vector<Move> outward_;
};

}  // namespace cl2cm::diff

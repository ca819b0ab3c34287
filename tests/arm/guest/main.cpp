// Runs one launch of a kernel's shared object, in place in a LaunchFile. Usage: guest KERNEL.so LAUNCH
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/arm/guest/launch_file.h"

int main(int, char** argv) {
  using namespace cl2cm;
  void* object = dlopen(argv[1], RTLD_NOW);
  if (object == nullptr) errx(1, "%s", dlerror());
  const auto& kernel = *static_cast<const CpuKernel*>(dlsym(object, kCpuKernelSymbol));

  const int descriptor = open(argv[2], O_RDWR);
  void* bytes = mmap(nullptr, lseek(descriptor, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (bytes == MAP_FAILED) err(1, "%s", argv[2]);
  auto& [launch, arguments] = *static_cast<test::LaunchFile*>(bytes);

  std::array<void*, std::tuple_size_v<decltype(arguments)>> addresses{};
  for (size_t i = 0; i < arguments.size(); ++i) {
    CpuImage& image = arguments[i].image;
    image.data = static_cast<char*>(bytes) + arguments[i].start;
    addresses[i] = image.width != 0 ? &image : image.data;
  }
  launch.args = addresses.data();

  uint64_t units = 1;
  for (int axis = 0; axis < 3; ++axis) {
    launch.unitCount[axis] = (launch.globalSize[axis] - 1) / kernel.unitSize[axis] + 1;
    units *= launch.unitCount[axis];
  }
  const uint64_t scratchLines = kernel.scratchBytes / kCpuScratchAlignment + 2;
  void* scratch = std::aligned_alloc(kCpuScratchAlignment, scratchLines * kCpuScratchAlignment);
  kernel.run(&launch, 0, units, scratch);
  std::free(scratch);
}

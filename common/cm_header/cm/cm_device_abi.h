// What a CM program that was compiled for the host and the software CmDevice know of each other.
#pragma once

namespace cm_detail {

inline constexpr unsigned kDeviceAbiVersion = 2;
inline constexpr unsigned kSlmSurface = 254;
// Any other parameter is described by its size.
inline constexpr unsigned kSurfaceParameter = 0;
inline constexpr unsigned kSamplerParameter = 3;

enum class ThreadQuery { LocalId, LocalSize, GroupId, GroupCount };

// The values are those of CmAtomicOpType.
enum class AtomicOp { Add, Sub, Inc, Dec, Min, Max, Xchg, CmpXchg, And, Or, Xor, MinSigned, MaxSigned };

enum class MathOp { Sqrt, Rsqrt, Inv, Log, Exp, Pow, Sin, Cos, Floor, Ceil, Trunc, RoundEven, Fraction, Min, Max };

// Rows of elements inside a variable. The strides count elements.
struct Layout {
  int elementBytes;
  int rows;
  int width;
  int rowStride;
  int stride;
};

// Masks have a bit per lane. Offsets are in bytes.
struct DeviceServices {
  void (*fault)(const char* message);  // does not return
  unsigned (*query)(ThreadQuery query, unsigned dimension);
  void (*barrier)();
  void (*fence)();
  void (*initSlm)(unsigned bytes);
  unsigned (*allocateSlm)(unsigned bytes);
  void (*readRegion)(void* to, const char* first, const Layout& layout);
  void (*writeRegion)(char* first, const void* from, const Layout& layout);
  void (*writeRegionMasked)(char* first, const void* from, const Layout& layout, unsigned mask);
  void (*readIndexed)(void* to, const void* from, int elementBytes, int size, const unsigned short* indices, int count);
  void (*floatMath)(MathOp op, float* result, const float* a, const float* b, int count);
  void (*doubleMath)(MathOp op, double* result, const double* a, const double* b, int count);
  void (*multiplyAdd)(void* result, const void* a, const void* b, const void* c, int elementBytes, int count);
  void (*readBlock)(unsigned surface, unsigned offset, unsigned alignment, void* to, unsigned bytes);
  void (*writeBlock)(unsigned surface, unsigned offset, const void* from, unsigned bytes);
  void (*readMedia)(unsigned surface, int x, int y, int width, int pitch, int rows, void* to);
  void (*writeMedia)(unsigned surface, int x, int y, int width, int pitch, int rows, const void* from);
  void (*gather)(unsigned surface, unsigned base, const unsigned* offsets, int lanes, unsigned mask, unsigned bytes,
                 unsigned alignment, unsigned* to);
  void (*scatter)(unsigned surface, unsigned base, const unsigned* offsets, int lanes, unsigned mask, unsigned bytes,
                  unsigned alignment, const unsigned* from);
  void (*atomic)(AtomicOp op, unsigned surface, const unsigned* offsets, int lanes, unsigned mask,
                 const unsigned* value, const unsigned* expected, unsigned* old);
  // Gives a row of 16 for each channel that has its bit set.
  void (*sample)(unsigned surface, unsigned sampler, unsigned channels, const float* u, const float* v, float* to);
};

// The bytes of a scalar or vector, or the number of a surface or sampler.
struct alignas(128) Argument {
  unsigned words[32];
};

// A program exports one of these for each kernel, as cl2cm_cm_kernel_NAME.
struct KernelEntry {
  unsigned abiVersion;
  unsigned slmBytes;
  bool keepsDenormals;
  unsigned parameterCount;
  const unsigned* parameters;
  const DeviceServices** services;  // for the device to fill in
  void (*run)(const Argument* arguments);
};

}  // namespace cm_detail

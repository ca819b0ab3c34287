// particles: each thread runs a row of 32 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel particles unit=32,1,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   param all         buffer arg=0
//   param world_0     value arg=1
//   param world_1     value arg=1 at=4
//   param world_2     value arg=1 at=8
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const int kLanes2[95] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
                         24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47,
                         48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71,
                         72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94};
const int kLanes3[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                         16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);

inline _GENX_ void particlesEdge(int column, int row, SurfaceIndex all, float world_0, float world_1, float world_2,
                                 int globalSizeX, int firstUnitX);

// Lets particles fall, and bounce off the floor.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void particles(SurfaceIndex all [[type("buffer_t")]],
                                                                            float world_0, float world_1, float world_2,
                                                                            int globalSizeX, int firstUnitX) {
  int unitX = firstUnitX + cm_group_id(0);
  bool interior = unitX * 32 + 32 <= globalSizeX;
  if (!interior) {
    for (int column = 0; column < 32; column += 16) {
      particlesEdge(column, 0, all, world_0, world_1, world_2, globalSizeX, firstUnitX);
    }
    return;
  }
  vector<int, 32> lanes(kLanes3);
  vector<int, 32> t = (unitX * 32 + lanes) * 24;
  vector<float, 191> allBlock = readRow<float, 191>(all, unitX * 768);
  vector<float, 32> particle_0 = allBlock.select<32, 6>(0);
  vector<float, 32> particle_1 = allBlock.select<32, 6>(1);
  vector<float, 32> particle_2 = allBlock.select<32, 6>(2);
  vector<float, 32> particle_3 = allBlock.select<32, 6>(3);
  vector<float, 32> particle_4 = allBlock.select<32, 6>(4);
  particle_3 += -world_0 * world_2;
  particle_0 += particle_2 * world_2;
  particle_1 += particle_3 * world_2;
  particle_4 += world_2;
  vector<ushort, 32> mask = particle_1 < 0.0f;
  vector<float, 32> particle_1_2 = -particle_1;
  vector<float, 32> particle_3_2 = particle_3 * -world_1;
  particle_1.merge(particle_1_2, mask);
  particle_3.merge(particle_3_2, mask);
  scatter<float, 32>(all, t, particle_0);
  scatter<float, 32>(all, t + 4, particle_1);
  scatter<float, 32>(all, t + 8, particle_2);
  scatter<float, 32>(all, t + 12, particle_3);
  scatter<float, 32>(all, t + 16, particle_4);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void particlesEdge(int column, int row, SurfaceIndex all, float world_0, float world_1, float world_2,
                                 int globalSizeX, int firstUnitX) {
  int unitX = firstUnitX + cm_group_id(0);
  int t = unitX * 32 + (column & 16);
  vector<int, 16> lanes(kLanes);
  vector<int, 16> t2 = t + lanes;
  vector<ushort, 16> mask = t2 < globalSizeX;
  if (mask.any()) {
    vector<int, 16> t3 = t2 * 24;
    vector<ushort, 95> mask2;
#pragma unroll
    for (int n = 0; n < 5; ++n) mask2.select<16, 6>(n) = mask;
    mask2.select<15, 6>(5) = mask.select<15, 1>(0);
    vector<ushort, 95> mask3;
#pragma unroll
    for (int n = 0; n < 5; ++n) mask3.select<16, 6>(n) = mask;
    mask3.select<15, 6>(5) = mask.select<15, 1>(1);
    vector<int, 95> lanes2(kLanes2);
    vector<float, 95> allValue = gatherInParts<float, 95>(all, t * 24 + lanes2 * 4);
    vector<float, 16> particle_0 = allValue.select<16, 6>(0);
    vector<float, 16> particle_1 = allValue.select<16, 6>(1);
    vector<float, 16> particle_2 = allValue.select<16, 6>(2);
    vector<float, 16> particle_3 = allValue.select<16, 6>(3);
    vector<float, 16> particle_4 = allValue.select<16, 6>(4);
    particle_3 += -world_0 * world_2;
    particle_0 += particle_2 * world_2;
    particle_1 += particle_3 * world_2;
    particle_4 += world_2;
    vector<ushort, 16> mask4 = particle_1 < 0.0f;
    vector<float, 16> particle_1_2 = -particle_1;
    vector<float, 16> particle_3_2 = particle_3 * -world_1;
    particle_1.merge(particle_1_2, mask4);
    particle_3.merge(particle_3_2, mask4);
    scatterIf<float, 16>(mask, all, t3, particle_0);
    scatterIf<float, 16>(mask, all, t3 + 4, particle_1);
    scatterIf<float, 16>(mask, all, t3 + 8, particle_2);
    scatterIf<float, 16>(mask, all, t3 + 12, particle_3);
    scatterIf<float, 16>(mask, all, t3 + 16, particle_4);
  }
}

// Reads N elements at an offset that is a multiple of 4.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset) {
  constexpr int kBytes = N * sizeof(T);
  constexpr int kMessage = kBytes <= 16 ? 16 : kBytes <= 32 ? 32 : kBytes <= 64 ? 64 : 128;
  constexpr int kPadded = (kBytes + kMessage - 1) / kMessage * kMessage;
  vector<uchar, kPadded> bytes;
#pragma unroll
  for (int i = 0; i < kPadded; i += kMessage)
    read(DWALIGNED(buffer), offset + i, bytes.template select<kMessage, 1>(i));
  return bytes.template format<T>().template select<N, 1>(0);
}

// Fills the last message of N lanes with copies of the last lane.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes) {
  vector<T, Padded> padded = lanes[N - 1];
  padded.template select<N, 1>(0) = lanes;
  return padded;
}

// Reads an element at each byte offset. Reading outside a buffer is harmless, so no mask is needed.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets) {
  vector<T, N> values;
  read_scaled(buffer, 0, offsets, values);
  return values;
}

// A gather of any number of lanes.
template <typename T, int N> inline _GENX_ vector<T, N> gatherInParts(SurfaceIndex buffer, vector<uint, N> offsets) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    data.template select<kLanes, 1>(i) = gather<T, kLanes>(buffer, at.template select<kLanes, 1>(i));
  }
  return data.template select<N, 1>(0);
}

// Writes an element at each byte offset.
template <typename T, int N>
inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values) {
  write_scaled(buffer, 0, offsets, values);
}

// Writes an element at each byte offset whose lane is active.
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values) {
  SIMD_IF_BEGIN(active != 0) {
    write_scaled(buffer, 0, offsets, values);
  }
  SIMD_IF_END;
}

// particles: each thread runs a row of 32 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel particles unit=32,1,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   param all            buffer arg=0
//   param world_gravity  value arg=1
//   param world_bounce   value arg=1 at=4
//   param world_timeStep value arg=1 at=8
//   param globalSizeX    global-size dim=0
//   param firstUnitX     unit-base dim=0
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

inline _GENX_ void particles_edge(int column, SurfaceIndex all, float world_gravity, float world_bounce,
                                  float world_timeStep, int globalSizeX, int firstUnitX);

// Lets particles fall, and bounce off the floor.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void particles(SurfaceIndex all [[type("buffer_t")]],
                                                                            float world_gravity, float world_bounce,
                                                                            float world_timeStep, int globalSizeX,
                                                                            int firstUnitX) {
  int originX = (firstUnitX + cm_group_id(0)) * 32;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 32 <= globalSizeX;
  if (!interior) {
    for (int column = 0; column < 32; column += 16) {
      particles_edge(column, all, world_gravity, world_bounce, world_timeStep, globalSizeX, firstUnitX);
    }
    return;
  }
  vector<int, 32> lanes(kLanes3);
  vector<int, 32> offsets = (originX + lanes) * 24;
  vector<float, 191> allBlock = readRow<float, 191>(all, originX * 24);
  vector<float, 32> particle_position_x = allBlock.select<32, 6>(0);
  vector<float, 32> particle_position_y = allBlock.select<32, 6>(1);
  vector<float, 32> particle_velocity_x = allBlock.select<32, 6>(2);
  vector<float, 32> particle_velocity_y = allBlock.select<32, 6>(3);
  vector<float, 32> particle_age = allBlock.select<32, 6>(4);
  particle_velocity_y += -world_gravity * world_timeStep;
  particle_position_x += particle_velocity_x * world_timeStep;
  particle_position_y += particle_velocity_y * world_timeStep;
  particle_age += world_timeStep;
  vector<ushort, 32> mask = particle_position_y < 0.0f;
  particle_position_y.merge(-particle_position_y, mask);
  particle_velocity_y.merge(particle_velocity_y * -world_bounce, mask);
  scatter<float, 32>(all, offsets, particle_position_x);
  scatter<float, 32>(all, offsets + 4, particle_position_y);
  scatter<float, 32>(all, offsets + 8, particle_velocity_x);
  scatter<float, 32>(all, offsets + 12, particle_velocity_y);
  scatter<float, 32>(all, offsets + 16, particle_age);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void particles_edge(int column, SurfaceIndex all, float world_gravity, float world_bounce,
                                  float world_timeStep, int globalSizeX, int firstUnitX) {
  int t = (firstUnitX + cm_group_id(0)) * 32 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> t2 = t + lanes;
  vector<ushort, 16> mask = t2 < globalSizeX;
  if (mask.any()) {
    vector<int, 16> offsets = t2 * 24;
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
    vector<float, 16> particle_position_x = allValue.select<16, 6>(0);
    vector<float, 16> particle_position_y = allValue.select<16, 6>(1);
    vector<float, 16> particle_velocity_x = allValue.select<16, 6>(2);
    vector<float, 16> particle_velocity_y = allValue.select<16, 6>(3);
    vector<float, 16> particle_age = allValue.select<16, 6>(4);
    particle_velocity_y += -world_gravity * world_timeStep;
    particle_position_x += particle_velocity_x * world_timeStep;
    particle_position_y += particle_velocity_y * world_timeStep;
    particle_age += world_timeStep;
    vector<ushort, 16> mask4 = particle_position_y < 0.0f;
    particle_position_y.merge(-particle_position_y, mask4);
    particle_velocity_y.merge(particle_velocity_y * -world_bounce, mask4);
    scatterIf<float, 16>(mask, all, offsets, particle_position_x);
    scatterIf<float, 16>(mask, all, offsets + 4, particle_position_y);
    scatterIf<float, 16>(mask, all, offsets + 8, particle_velocity_x);
    scatterIf<float, 16>(mask, all, offsets + 12, particle_velocity_y);
    scatterIf<float, 16>(mask, all, offsets + 16, particle_age);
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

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

const int kLanes[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// Defined at the end of the file.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatter(SurfaceIndex buffer, vector<uint, N> offsets, vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int F, int N>
inline _GENX_ matrix<T, F, N> gatherFields(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int F, int N>
inline _GENX_ void scatterFields(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                 matrix<T, F, N> fields);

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
  vector<int, 32> lanes(kLanes);
  vector<int, 32> offsets = (originX + lanes) * 24;
  matrix<float, 4, 32> allFields = gatherFields<float, 4, 32>(all, offsets);
  vector<float, 32> particle_position_x = allFields.row(0);
  vector<float, 32> particle_position_y = allFields.row(1);
  vector<float, 32> particle_velocity_x = allFields.row(2);
  matrix<float, 4, 32> allFields2;
  allFields2.row(2) = particle_velocity_x;
  vector<float, 32> particle_velocity_y = allFields.row(3);
  vector<int, 32> offsets2 = offsets + 16;
  vector<float, 32> particle_age = gather<float, 32>(all, offsets2);
  particle_velocity_y += -world_gravity * world_timeStep;
  particle_position_x += particle_velocity_x * world_timeStep;
  allFields2.row(0) = particle_position_x;
  particle_position_y += particle_velocity_y * world_timeStep;
  particle_age += world_timeStep;
  vector<ushort, 32> mask = particle_position_y < 0.0f;
  particle_position_y.merge(-particle_position_y, mask);
  allFields2.row(1) = particle_position_y;
  particle_velocity_y.merge(particle_velocity_y * -world_bounce, mask);
  allFields2.row(3) = particle_velocity_y;
  scatterFields<float, 4, 32>(1, all, offsets, allFields2);
  scatter<float, 32>(all, offsets2, particle_age);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void particles_edge(int column, SurfaceIndex all, float world_gravity, float world_bounce,
                                  float world_timeStep, int globalSizeX, int firstUnitX) {
  vector<int, 16> lanes(kLanes);
  vector<int, 16> t = (firstUnitX + cm_group_id(0)) * 32 + column + lanes;
  vector<ushort, 16> mask = t < globalSizeX;
  if (mask.any()) {
    vector<int, 16> offsets = t * 24;
    matrix<float, 4, 16> allFields = gatherFields<float, 4, 16>(all, offsets);
    vector<float, 16> particle_position_x = allFields.row(0);
    vector<float, 16> particle_position_y = allFields.row(1);
    vector<float, 16> particle_velocity_x = allFields.row(2);
    matrix<float, 4, 16> allFields2;
    allFields2.row(2) = particle_velocity_x;
    vector<float, 16> particle_velocity_y = allFields.row(3);
    vector<int, 16> offsets2 = offsets + 16;
    vector<float, 16> particle_age = gather<float, 16>(all, offsets2);
    particle_velocity_y += -world_gravity * world_timeStep;
    particle_position_x += particle_velocity_x * world_timeStep;
    allFields2.row(0) = particle_position_x;
    particle_position_y += particle_velocity_y * world_timeStep;
    particle_age += world_timeStep;
    vector<ushort, 16> mask2 = particle_position_y < 0.0f;
    particle_position_y.merge(-particle_position_y, mask2);
    allFields2.row(1) = particle_position_y;
    particle_velocity_y.merge(particle_velocity_y * -world_bounce, mask2);
    allFields2.row(3) = particle_velocity_y;
    scatterFields<float, 4, 16>(mask, all, offsets, allFields2);
    scatterIf<float, 16>(mask, all, offsets2, particle_age);
  }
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

// Reads F consecutive dwords at each byte offset, which is a multiple of 4. Each field is a row.
template <typename T, int F, int N>
inline _GENX_ matrix<T, F, N> gatherFields(SurfaceIndex buffer, vector<uint, N> offsets) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes, kRows = F < 4 ? F : 4;
  vector<uint, kPadded> dwords = padLanes<uint, N, kPadded>(offsets / 4);
  matrix<T, F, kPadded> fields;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
#pragma unroll
    for (int f = 0; f < F; f += kRows) {
      const int first = f + kRows <= F ? f : F - kRows;
      vector<uint, kLanes> at = dwords.template select<kLanes, 1>(i) + first;
      matrix<T, kRows, kLanes> part;
      read_untyped(buffer, (ChannelMaskType)((1 << kRows) - 1), part, at);
      fields.template select<kRows, 1, kLanes, 1>(first, i) = part;
    }
  }
  return fields.template select<F, 1, N, 1>(0, 0);
}

// Writes F consecutive dwords at each active lane's byte offset, which is a multiple of 4.
template <typename T, int F, int N>
inline _GENX_ void scatterFields(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                 matrix<T, F, N> fields) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes, kRows = F < 4 ? F : 4;
  vector<ushort, kPadded> mask = 0;
  mask.template select<N, 1>(0) = active;
  vector<uint, kPadded> dwords = padLanes<uint, N, kPadded>(offsets / 4);
  matrix<T, F, kPadded> padded;
  padded.template select<F, 1, N, 1>(0, 0) = fields;
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
#pragma unroll
    for (int f = 0; f < F; f += kRows) {
      const int first = f + kRows <= F ? f : F - kRows;
      vector<uint, kLanes> at = dwords.template select<kLanes, 1>(i) + first;
      matrix<T, kRows, kLanes> part = padded.template select<kRows, 1, kLanes, 1>(first, i);
      SIMD_IF_BEGIN(mask.template select<kLanes, 1>(i) != 0) {
        write_untyped(buffer, (ChannelMaskType)((1 << kRows) - 1), part, at);
      }
      SIMD_IF_END;
    }
  }
}

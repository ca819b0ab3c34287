// nbody: each thread runs a row of 32 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel nbody unit=32,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param bodies        buffer arg=0
//   param accelerations buffer arg=1
//   param count         value arg=2
//   param softening     value arg=3
//   param globalSizeX   global-size dim=0
//   param firstUnitX    unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[64] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43,
                        44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> readRow(SurfaceIndex buffer, int offset);
template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data);
template <typename T> inline _GENX_ T readScalar(SurfaceIndex buffer, uint offset);
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values);
template <typename T, int F, int N>
inline _GENX_ matrix<T, F, N> gatherFields(SurfaceIndex buffer, vector<uint, N> offsets);

inline _GENX_ void nbody_edge(int column, SurfaceIndex bodies, SurfaceIndex accelerations, int count, float softening,
                              int globalSizeX, int firstUnitX);

// The acceleration of each body by all the others. The w component is the mass.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void nbody(SurfaceIndex bodies [[type("buffer_t")]],
                                                                        SurfaceIndex accelerations [[type("buffer_t")]],
                                                                        int count, float softening, int globalSizeX,
                                                                        int firstUnitX) {
  int i = (firstUnitX + cm_group_id(0)) * 32;
  // No work-item of this thread is idle or meets an edge.
  bool interior = i + 32 <= globalSizeX;
  if (!interior) {
    for (int column = 0; column < 32; column += 16) {
      nbody_edge(column, bodies, accelerations, count, softening, globalSizeX, firstUnitX);
    }
    return;
  }
  vector<float, 127> bodiesBlock = readRow<float, 127>(bodies, i * 16);
  vector<float, 32> position_x = bodiesBlock.select<32, 4>(0);
  vector<float, 32> position_y = bodiesBlock.select<32, 4>(1);
  vector<float, 32> position_z = bodiesBlock.select<32, 4>(2);
  vector<float, 32> acceleration_x = 0.0f;
  vector<float, 32> acceleration_y = 0.0f;
  vector<float, 32> acceleration_z = 0.0f;
  for (int j = 0; j < count; ++j) {
    vector<float, 4> bodiesBlock2;
    read(bodies, j * 16, bodiesBlock2);
    float other_x = bodiesBlock2[0];
    float other_y = bodiesBlock2[1];
    float other_z = bodiesBlock2[2];
    float other_w = bodiesBlock2[3];
    vector<float, 32> towards_x = other_x - position_x;
    vector<float, 32> towards_y = other_y - position_y;
    vector<float, 32> towards_z = other_z - position_z;
    vector<float, 32> inverse =
        1.0f / cm_sqrt(towards_y * towards_y + towards_x * towards_x + towards_z * towards_z + softening);
    vector<float, 32> t = other_w * inverse * inverse * inverse;
    acceleration_x += towards_x * t;
    acceleration_y += towards_y * t;
    acceleration_z += towards_z * t;
  }
  vector<float, 128> accelerationsBlock;
  accelerationsBlock.select<32, 4>(0) = acceleration_x;
  accelerationsBlock.select<32, 4>(1) = acceleration_y;
  accelerationsBlock.select<32, 4>(2) = acceleration_z;
  accelerationsBlock.select<32, 4>(3) = 0.0f;
  writeRow<float, 128>(accelerations, i * 16, accelerationsBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void nbody_edge(int column, SurfaceIndex bodies, SurfaceIndex accelerations, int count, float softening,
                              int globalSizeX, int firstUnitX) {
  int i = (firstUnitX + cm_group_id(0)) * 32 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> iLanes = i + lanes;
  vector<ushort, 16> mask = iLanes < globalSizeX;
  if (mask.any()) {
    matrix<float, 3, 16> bodiesFields = gatherFields<float, 3, 16>(bodies, iLanes * 16);
    vector<float, 16> position_x = bodiesFields.row(0);
    vector<float, 16> position_y = bodiesFields.row(1);
    vector<float, 16> position_z = bodiesFields.row(2);
    vector<float, 16> acceleration_x = 0.0f;
    vector<float, 16> acceleration_y = 0.0f;
    vector<float, 16> acceleration_z = 0.0f;
    for (int j = 0; j < count; ++j) {
      float other_x = readScalar<float>(bodies, j * 16);
      float other_y = readScalar<float>(bodies, j * 16 + 4);
      float other_z = readScalar<float>(bodies, j * 16 + 8);
      float other_w = readScalar<float>(bodies, j * 16 + 12);
      vector<float, 16> towards_x = other_x - position_x;
      vector<float, 16> towards_y = other_y - position_y;
      vector<float, 16> towards_z = other_z - position_z;
      vector<float, 16> inverse =
          1.0f / cm_sqrt(towards_y * towards_y + towards_x * towards_x + towards_z * towards_z + softening);
      vector<float, 16> t = other_w * inverse * inverse * inverse;
      acceleration_x += towards_x * t;
      acceleration_y += towards_y * t;
      acceleration_z += towards_z * t;
    }
    vector<float, 64> accelerationsValue;
    accelerationsValue.select<16, 4>(0) = acceleration_x;
    accelerationsValue.select<16, 4>(1) = acceleration_y;
    accelerationsValue.select<16, 4>(2) = acceleration_z;
    accelerationsValue.select<16, 4>(3) = 0.0f;
    vector<int, 64> lanes2(kLanes);
    scatterIfInParts<float, 64>(mask.replicate<16, 1, 4, 0>(0), accelerations, i * 16 + lanes2 * 4, accelerationsValue);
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

// Writes N elements. Their size and the offset are multiples of 16.
template <typename T, int N> inline _GENX_ void writeRow(SurfaceIndex buffer, int offset, vector<T, N> data) {
  constexpr int kBytes = N * sizeof(T);
  constexpr int kMessage = kBytes % 128 == 0 ? 128 : kBytes & -kBytes;
  vector<uchar, kBytes> bytes = data.template format<uchar>();
#pragma unroll
  for (int i = 0; i < kBytes; i += kMessage) write(buffer, offset + i, bytes.template select<kMessage, 1>(i));
}

// Reads one element at any offset.
template <typename T> inline _GENX_ T readScalar(SurfaceIndex buffer, uint offset) {
  vector<uint, 1> at = offset;
  vector<T, 1> data;
  read_scaled(buffer, 0, at, data);
  return data[0];
}

// Fills the last message of N lanes with copies of the last lane.
template <typename T, int N, int Padded> inline _GENX_ vector<T, Padded> padLanes(vector<T, N> lanes) {
  vector<T, Padded> padded = lanes[N - 1];
  padded.template select<N, 1>(0) = lanes;
  return padded;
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

// A masked scatter of any number of lanes.
template <typename T, int N>
inline _GENX_ void scatterIfInParts(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                                    vector<T, N> values) {
  constexpr int kLanes = N <= 8 ? 8 : 16, kPadded = (N + kLanes - 1) / kLanes * kLanes;
  vector<ushort, kPadded> mask = padLanes<ushort, N, kPadded>(active);
  vector<uint, kPadded> at = padLanes<uint, N, kPadded>(offsets);
  vector<T, kPadded> data = padLanes<T, N, kPadded>(values);
#pragma unroll
  for (int i = 0; i < kPadded; i += kLanes) {
    scatterIf<T, kLanes>(mask.template select<kLanes, 1>(i), buffer, at.template select<kLanes, 1>(i),
                         data.template select<kLanes, 1>(i));
  }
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

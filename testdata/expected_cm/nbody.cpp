// nbody: each thread runs a row of 32 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel nbody unit=32,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param bodies        buffer arg=0
//   param accelerations buffer arg=1
//   param count         value arg=2
//   param softening     value arg=3
//   param globalSizeX   global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ void nbody_edge(int column, SurfaceIndex bodies, SurfaceIndex accelerations, int count, float softening,
                              int globalSizeX);

// The acceleration of each body by all the others. The w component is the mass.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void nbody(
    SurfaceIndex bodies [[type("buffer_t")]], SurfaceIndex accelerations [[type("buffer_t")]], int count,
    float softening, int globalSizeX) {
  int i = cm_group_id(0) * 32;
  // No work-item of this thread is idle or meets an edge.
  bool interior = i + 32 <= globalSizeX;
  if (!interior) {
    for (int column = 0; column < 32; column += 16) {
      nbody_edge(column, bodies, accelerations, count, softening, globalSizeX);
    }
    return;
  }
  vector<float, 127> bodiesBlock = readRow<float, 127>(bodies, i * 16u);
  vector<float, 32> position_x = bodiesBlock.select<32, 4>(0);
  vector<float, 32> position_y = bodiesBlock.select<32, 4>(1);
  vector<float, 32> position_z = bodiesBlock.select<32, 4>(2);
  vector<float, 32> acceleration_x = 0.0f;
  vector<float, 32> acceleration_y = 0.0f;
  vector<float, 32> acceleration_z = 0.0f;
  for (int j = 0; j < count; ++j) {
    vector<float, 4> bodiesForOther_x;
    read(bodies, j * 16u, bodiesForOther_x);
    float other_x = bodiesForOther_x[0];
    float other_y = bodiesForOther_x[1];
    float other_z = bodiesForOther_x[2];
    float other_w = bodiesForOther_x[3];
    vector<float, 32> towards_x = other_x - position_x;
    vector<float, 32> towards_y = other_y - position_y;
    vector<float, 32> towards_z = other_z - position_z;
    vector<float, 32> inverse = quotient<float, 32>(
        1.0f, cm_sqrt(towards_y * towards_y + towards_x * towards_x + towards_z * towards_z + softening));
    vector<float, 32> product = other_w * inverse * inverse * inverse;
    acceleration_x += towards_x * product;
    acceleration_y += towards_y * product;
    acceleration_z += towards_z * product;
  }
  vector<float, 128> accelerationsBlock;
  accelerationsBlock.select<32, 4>(0) = acceleration_x;
  accelerationsBlock.select<32, 4>(1) = acceleration_y;
  accelerationsBlock.select<32, 4>(2) = acceleration_z;
  accelerationsBlock.select<32, 4>(3) = 0.0f;
  writeRow<float, 128>(accelerations, i * 16u, accelerationsBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void nbody_edge(int column, SurfaceIndex bodies, SurfaceIndex accelerations, int count, float softening,
                              int globalSizeX) {
  int i = cm_group_id(0) * 32 + column;
  vector<int, 16> lanes(kLanes);
  vector<int, 16> iLanes = i + lanes;
  if (i >= globalSizeX) return;
  matrix<float, 3, 16> bodiesFields = gatherFields<float, 3, 16>(bodies, iLanes * 16);
  vector<float, 16> position_x = bodiesFields.row(0);
  vector<float, 16> position_y = bodiesFields.row(1);
  vector<float, 16> position_z = bodiesFields.row(2);
  vector<float, 16> acceleration_x = 0.0f;
  vector<float, 16> acceleration_y = 0.0f;
  vector<float, 16> acceleration_z = 0.0f;
  for (int j = 0; j < count; ++j) {
    float other_x = readScalar<float>(bodies, j * 16u);
    float other_y = readScalar<float>(bodies, j * 16u + 4);
    float other_z = readScalar<float>(bodies, j * 16u + 8);
    float other_w = readScalar<float>(bodies, j * 16u + 12);
    vector<float, 16> towards_x = other_x - position_x;
    vector<float, 16> towards_y = other_y - position_y;
    vector<float, 16> towards_z = other_z - position_z;
    vector<float, 16> inverse = quotient<float, 16>(
        1.0f, cm_sqrt(towards_y * towards_y + towards_x * towards_x + towards_z * towards_z + softening));
    vector<float, 16> product = other_w * inverse * inverse * inverse;
    acceleration_x += towards_x * product;
    acceleration_y += towards_y * product;
    acceleration_z += towards_z * product;
  }
  vector<float, 64> accelerationsBlock;
  accelerationsBlock.select<16, 4>(0) = acceleration_x;
  accelerationsBlock.select<16, 4>(1) = acceleration_y;
  accelerationsBlock.select<16, 4>(2) = acceleration_z;
  accelerationsBlock.select<16, 4>(3) = 0.0f;
  writeFirst<float, 16, 4>(globalSizeX - i, accelerations, i * 16u, accelerationsBlock);
}

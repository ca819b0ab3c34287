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

// The acceleration of each body by all the others. The w component is the mass.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void nbody(
    SurfaceIndex bodies [[type("buffer_t")]], SurfaceIndex accelerations [[type("buffer_t")]], int count,
    float softening, int globalSizeX) {
  vector<int, 32> lanes(kLanes);
  vector<int, 32> i = cm_group_id(0) * 32 + lanes;
  vector<int, 32> bodiesOffsets = i * 16;
  matrix<float, 3, 32> bodiesFields = gatherFields<float, 3, 32>(bodies, bodiesOffsets);
  vector<float, 32> position_x = bodiesFields.row(0);
  vector<float, 32> position_y = bodiesFields.row(1);
  vector<float, 32> position_z = bodiesFields.row(2);
  vector<float, 32> acceleration_x = 0.0f;
  vector<float, 32> acceleration_y = 0.0f;
  vector<float, 32> acceleration_z = 0.0f;
  int j = 0;
  for (; j < count && count - (uint)j > 3; j += 4) {
    vector<float, 16> bodiesBlock;
    read(bodies, j * 16u, bodiesBlock);
    float other_x;
    float other_y;
    float other_z;
    float other_w;
    vector<float, 32> towards_x;
    vector<float, 32> towards_y;
    vector<float, 32> towards_z;
    vector<float, 32> inverse;
    vector<float, 32> product;
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      other_x = bodiesBlock[n * 4];
      other_y = bodiesBlock[n * 4 + 1];
      other_z = bodiesBlock[n * 4 + 2];
      other_w = bodiesBlock[n * 4 + 3];
      towards_x = other_x - position_x;
      towards_y = other_y - position_y;
      towards_z = other_z - position_z;
      inverse = cm_inv(cm_sqrt(towards_y * towards_y + towards_x * towards_x + towards_z * towards_z + softening));
      product = other_w * inverse * inverse * inverse;
      acceleration_x += towards_x * product;
      acceleration_y += towards_y * product;
      acceleration_z += towards_z * product;
    }
  }
  for (; j < count; ++j) {
    vector<float, 4> bodiesBlock;
    read(bodies, j * 16u, bodiesBlock);
    float other_x = bodiesBlock[0];
    float other_y = bodiesBlock[1];
    float other_z = bodiesBlock[2];
    float other_w = bodiesBlock[3];
    vector<float, 32> towards_x = other_x - position_x;
    vector<float, 32> towards_y = other_y - position_y;
    vector<float, 32> towards_z = other_z - position_z;
    vector<float, 32> inverse =
        cm_inv(cm_sqrt(towards_y * towards_y + towards_x * towards_x + towards_z * towards_z + softening));
    vector<float, 32> product = other_w * inverse * inverse * inverse;
    acceleration_x += towards_x * product;
    acceleration_y += towards_y * product;
    acceleration_z += towards_z * product;
  }
  matrix<float, 4, 32> accelerationsFields;
  accelerationsFields.row(0) = acceleration_x;
  accelerationsFields.row(1) = acceleration_y;
  accelerationsFields.row(2) = acceleration_z;
  accelerationsFields.row(3) = 0.0f;
  scatterFields<float, 4, 32>(i < globalSizeX, accelerations, bodiesOffsets, accelerationsFields);
}

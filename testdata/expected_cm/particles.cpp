// particles: each thread runs a row of 32 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel particles unit=32,1,1 threads=1 slm=0 args=2
//   assume global-offset=none sizes=small
//   param all            buffer arg=0
//   param world_gravity  value arg=1
//   param world_bounce   value arg=1 at=4
//   param world_timeStep value arg=1 at=8
//   param globalSizeX    global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Where the fields of the source's Particle lie, in bytes.
struct Particle {
  static constexpr uint position = 0;  // float[2]
  static constexpr uint velocity = 8;  // float[2]
  static constexpr uint age = 16;  // float
  static constexpr uint kBytes = 24;
};

// Lets particles fall, and bounce off the floor.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void particles(
    SurfaceIndex all [[type("buffer_t")]], float world_gravity, float world_bounce, float world_timeStep,
    int globalSizeX) {
  vector<int, 32> lanes(kLanes);
  vector<int, 32> idX = cm_group_id(0) * 32 + lanes;
  vector<ushort, 32> inRangeX = idX < globalSizeX;
  vector<int, 32> allOffsets = idX * 24;
  matrix<float, 4, 32> allFields = gatherFields<float, 4, 32>(all, allOffsets + Particle::position);
  vector<float, 32> particle_position_x = allFields.row(0);
  vector<float, 32> particle_position_y = allFields.row(1);
  vector<float, 32> particle_velocity_x = allFields.row(2);
  matrix<float, 4, 32> allFields2;
  allFields2.row(2) = particle_velocity_x;
  vector<float, 32> particle_velocity_y = allFields.row(3);
  vector<int, 32> allOffsetsForParticle_age = allOffsets + 16;
  vector<float, 32> particle_age = gather<float, 32>(all, allOffsetsForParticle_age);
  particle_velocity_y -= world_gravity * world_timeStep;
  particle_position_x += particle_velocity_x * world_timeStep;
  allFields2.row(0) = particle_position_x;
  particle_position_y += particle_velocity_y * world_timeStep;
  particle_age += world_timeStep;
  vector<float, 32> particle_position_yForAll =
      choose<float, 32>(particle_position_y < 0.0f, -particle_position_y, particle_position_y);
  allFields2.row(1) = particle_position_yForAll;
  particle_velocity_y.merge(particle_velocity_y * -world_bounce, particle_position_y < 0.0f);
  allFields2.row(3) = particle_velocity_y;
  scatterFields<float, 4, 32>(inRangeX, all, allOffsets + Particle::position, allFields2);
  scatterIf<float, 32>(inRangeX, all, allOffsetsForParticle_age, particle_age);
}

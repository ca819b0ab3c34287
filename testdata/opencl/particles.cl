typedef struct {
  float2 position;
  float2 velocity;
  float age;  // padding follows
} Particle;

typedef struct {
  float gravity;
  float bounce;
  float timeStep;
} World;

void advance(Particle* particle, const World* world) {
  particle->velocity.y -= world->gravity * world->timeStep;
  particle->position += particle->velocity * world->timeStep;
  particle->age += world->timeStep;
}

// Lets particles fall, and bounce off the floor.
__kernel void particles(__global Particle* all, World world) {
  __global Particle* stored = &all[get_global_id(0)];
  Particle particle = *stored;
  advance(&particle, &world);
  if (particle.position.y < 0.0f) {
    particle.position.y = -particle.position.y;
    particle.velocity.y *= -world.bounce;
  }
  stored->position = particle.position;
  stored->velocity = particle.velocity;
  stored->age = particle.age;
}

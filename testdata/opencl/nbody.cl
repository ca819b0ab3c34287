// The acceleration of each body by all the others. The w component is the mass.
__kernel void nbody(__global const float4* bodies, __global float4* accelerations, int count, float softening) {
  int i = get_global_id(0);
  float3 position = bodies[i].xyz;

  float3 acceleration = 0.0f;
  for (int j = 0; j < count; j++) {
    float4 other = bodies[j];
    float3 towards = other.xyz - position;
    float inverse = rsqrt(dot(towards, towards) + softening);
    acceleration += towards * (other.w * inverse * inverse * inverse);
  }
  accelerations[i] = (float4)(acceleration, 0.0f);
}

// Work-items that take different paths, for different lengths of time.

kernel void pair_forces(global const float4 *atoms, global const int *neighbours, global float4 *forces, int count,
                        int listLength, float cutoff) {
  int atom = get_global_id(0);
  float4 own = atoms[atom], force = 0;
  for (int i = 0; i < listLength; i++) {
    float4 other = atoms[neighbours[i * count + atom]];
    float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z, squared = dx * dx + dy * dy + dz * dz + 0.1f;
    if (squared < cutoff) {
      float inverse = 1 / squared, sixth = inverse * inverse * inverse, strength = inverse * sixth * (sixth - 0.5f);
      force += (float4)(dx, dy, dz, 0) * strength;
    }
  }
  forces[atom] = force;
}

kernel void hailstones(global int *lengths) {
  ulong number = get_global_id(0) + 1;
  int length = 0;
  for (; number != 1; length++) number = number % 2 == 0 ? number / 2 : 3 * number + 1;
  lengths[get_global_id(0)] = length;
}

float uniformSample(uint *state) {
  *state ^= *state << 13, *state ^= *state >> 17, *state ^= *state << 5;
  return (*state >> 8) * 0x1p-24f;
}

kernel void photons(global int *escaped, int count, float thickness) {
  uint state = get_global_id(0) * 2654435761u + 1;
  int through = 0;
  for (int i = 0; i < count; i++) {
    float depth = 0, direction = 1;
    while (true) {
      depth -= direction * log(1 - uniformSample(&state));
      if (depth > thickness) through++;
      if (depth < 0 || depth > thickness || uniformSample(&state) < 0.1f) break;
      direction = 2 * uniformSample(&state) - 1;
    }
  }
  escaped[get_global_id(0)] = through;
}

kernel void mirror_balls(global const float4 *balls, global float *picture, int count) {
  float2 pixel = (float2)(get_global_id(0), get_global_id(1)) / get_global_size(0) - 0.5f;
  float3 origin = (float3)(0, 0, -3), ray = normalize((float3)(pixel, 1));
  float light = 1;
  for (int bounce = 0; bounce < 4; bounce++) {
    float nearest = INFINITY;
    int hit = -1;
    for (int i = 0; i < count; i++) {
      float3 away = balls[i].xyz - origin;
      float along = dot(away, ray), inside = 0.05f + along * along - dot(away, away);
      if (inside < 0) continue;
      float distance = along - sqrt(inside);
      if (distance > 0.01f && distance < nearest) nearest = distance, hit = i;
    }
    if (hit < 0) break;
    origin += nearest * ray;
    float3 normal = normalize(origin - balls[hit].xyz);
    ray -= 2 * dot(ray, normal) * normal;
    light *= 0.7f;
  }
  picture[get_global_id(1) * get_global_size(0) + get_global_id(0)] = light;
}

kernel void nearest_eight(global const float2 *points, global const float2 *queries, global float *eighth, int count) {
  float2 query = queries[get_global_id(0)];
  float best[8];
  for (int i = 0; i < 8; i++) best[i] = INFINITY;
  for (int i = 0; i < count; i++) {
    float2 away = points[i] - query;
    float squared = away.x * away.x + away.y * away.y;
    if (squared >= best[7]) continue;
    int place = 7;
    for (; place > 0 && best[place - 1] > squared; place--) best[place] = best[place - 1];
    best[place] = squared;
  }
  eighth[get_global_id(0)] = best[7];
}

kernel void insertion_median(global const int *samples, global int *medians, int count) {
  int sorted[32];
  for (int i = 0; i < count; i++) {
    int value = samples[get_global_id(0) * count + i], place = i;
    for (; place > 0 && sorted[place - 1] > value; place--) sorted[place] = sorted[place - 1];
    sorted[place] = value;
  }
  medians[get_global_id(0)] = sorted[count / 2];
}

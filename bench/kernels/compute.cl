__kernel void mandelbrot(__global int* counts, int width, int height, int limit) {
  int px = get_global_id(0);
  int py = get_global_id(1);
  float cx = -2.0f + 3.0f * px / width;
  float cy = -1.0f + 2.0f * py / height;
  float x = 0;
  float y = 0;
  int n = 0;
  while (n < limit && x * x + y * y < 4.0f) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    n++;
  }
  counts[py * width + px] = n;
}

float normalDistribution(float d) {
  float k = 1 / (1 + 0.2316419f * fabs(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

__kernel void option_price(__global const float* spot, __global const float* strike, __global const float* years,
                           __global float* call, __global float* put, float rate, float volatility) {
  size_t i = get_global_id(0);
  float spread = volatility * sqrt(years[i]);
  float d1 = (log(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  float n1 = normalDistribution(d1);
  float n2 = normalDistribution(d1 - spread);
  float discounted = strike[i] * exp(-rate * years[i]);
  call[i] = spot[i] * n1 - discounted * n2;
  put[i] = discounted * (1 - n2) - spot[i] * (1 - n1);
}

__kernel void waves(__global float* out, int width, float time) {
  float x = get_global_id(0) * 0.01f - 4.005f;
  float y = get_global_id(1) * 0.01f - 3.005f;
  float radius = sqrt(x * x + y * y);
  float height = sin(8 * radius - time) * cos(3 * atan2(y, x));
  out[get_global_id(1) * width + get_global_id(0)] = height / pow(1 + radius, 1.3f);
}

__kernel void nbody(__global const float4* bodies, __global float4* accelerations, int count, float softening) {
  int i = get_global_id(0);
  float4 self = bodies[i];
  float4 total = 0;
  for (int j = 0; j < count; j++) {
    float4 other = bodies[j];
    float4 d = (float4)(other.xyz - self.xyz, 0);
    float inverse = rsqrt(dot(d, d) + softening);
    total += d * (other.w * inverse * inverse * inverse);
  }
  accelerations[i] = total;
}

__kernel void nearest_centre(__global const float* points, __global const float* centres, __global int* labels,
                             int centreCount, int dimensions) {
  int i = get_global_id(0);
  float best = FLT_MAX;
  int label = 0;
  for (int c = 0; c < centreCount; c++) {
    float distance = 0;
    for (int d = 0; d < dimensions; d++) {
      float difference = points[i * dimensions + d] - centres[c * dimensions + d];
      distance += difference * difference;
    }
    if (distance < best) {
      best = distance;
      label = c;
    }
  }
  labels[i] = label;
}

__kernel void hash_rounds(__global const uint4* keys, __global uint* digests) {
  size_t i = get_global_id(0);
  uint4 key = keys[i];
  uint a = key.x, b = key.y, c = key.z, d = key.w;
  for (uint round = 0; round < 24; round++) {
    a += b + round;
    d = rotate(d ^ a, 13u);
    c += d;
    b = rotate(b ^ c, 7u) * 0x9e3779b1u;
  }
  digests[i] = a ^ b ^ c ^ d;
}

__kernel void binary_search(__global const int* sorted, __global const int* keys, __global int* places, int count) {
  int key = keys[get_global_id(0)];
  int low = 0;
  int high = count;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  places[get_global_id(0)] = low;
}

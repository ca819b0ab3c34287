// Indices that are made with xor, shifts, masks and divisions.

kernel void compare_pass(global int *keys, int distance, int span) {
  int i = get_global_id(0), partner = i ^ distance;
  if (partner <= i) return;
  int a = keys[i], b = keys[partner];
  if ((a > b) == ((i & span) == 0)) {
    keys[i] = b;
    keys[partner] = a;
  }
}

kernel void sort_groups(global const int *keys, global int *sorted, local int *shared) {
  int item = get_local_id(0), size = get_local_size(0);
  shared[item] = keys[get_global_id(0)];
  for (int span = 2; span <= size; span <<= 1) {
    for (int distance = span >> 1; distance > 0; distance >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      int own = shared[item], other = shared[item ^ distance];
      bool keepsLower = ((item & distance) == 0) == ((item & span) == 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      shared[item] = keepsLower ? min(own, other) : max(own, other);
    }
  }
  sorted[get_global_id(0)] = shared[item];
}

kernel void sort_pairs(global const uint *keys, global uint *sorted) {
  local uint shared[512];
  uint item = get_local_id(0), first = get_group_id(0) * 512;
  shared[item] = keys[first + item];
  shared[item + 256] = keys[first + item + 256];
  for (uint span = 2; span <= 512; span <<= 1) {
    for (uint distance = span / 2; distance > 0; distance >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint low = 2 * item - (item & (distance - 1));
      uint a = shared[low], b = shared[low + distance];
      if ((a > b) == ((low & span) == 0)) {
        shared[low] = b;
        shared[low + distance] = a;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sorted[first + item] = shared[item];
  sorted[first + item + 256] = shared[item + 256];
}

uint reversed(uint index, int bits) {
  uint result = 0;
  for (int i = 0; i < bits; i++) result |= (index >> i & 1) << (bits - 1 - i);
  return result;
}

kernel void fourier_groups(global const float2 *signal, global const float2 *turns, global float2 *spectrum) {
  local float2 shared[512];
  uint item = get_local_id(0), first = get_group_id(0) * 512;
  shared[reversed(item, 9)] = signal[first + item];
  shared[reversed(item + 256, 9)] = signal[first + item + 256];
  for (int stage = 0; stage < 9; stage++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint within = item & ((1 << stage) - 1), low = (item >> stage << (stage + 1)) + within, high = low + (1 << stage);
    float2 turn = turns[within << (8 - stage)], a = shared[low], b = shared[high];
    b = (float2)(b.x * turn.x - b.y * turn.y, b.x * turn.y + b.y * turn.x);
    shared[low] = a + b;
    shared[high] = a - b;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  spectrum[first + item] = shared[item];
  spectrum[first + item + 256] = shared[item + 256];
}

kernel void butterfly_pass(global float *data, uint step) {
  uint id = get_global_id(0), low = id / step * 2 * step + id % step;
  float a = data[low], b = data[low + step];
  data[low] = 0.5f * (a + b);
  data[low + step] = 0.5f * (a - b);
}

kernel void flat_stencil(global const float *source, global float *target, int width, int height, int depth) {
  int id = get_global_id(0), x = id % width, y = id / width % height, z = id / (width * height);
  if (z >= depth) return;
  float sum = -6 * source[id];
  sum += source[(z * height + y) * width + (x + 1) % width] + source[(z * height + y) * width + (x + width - 1) % width];
  sum += source[(z * height + (y + 1) % height) * width + x] + source[(z * height + (y + height - 1) % height) * width + x];
  if (z > 0) sum += source[id - width * height];
  if (z + 1 < depth) sum += source[id + width * height];
  target[id] = sum;
}

kernel void max_pool(global const float *source, global float *target, int width, int height, int side, int step,
                     int count) {
  int outWidth = (width - side) / step + 1, outHeight = (height - side) / step + 1;
  for (int id = get_global_id(0); id < count; id += get_global_size(0)) {
    int x = id % outWidth * step, y = id / outWidth % outHeight * step, plane = id / outWidth / outHeight;
    float highest = -INFINITY;
    for (int j = y; j < y + side; j++)
      for (int i = x; i < x + side; i++) highest = fmax(highest, source[(plane * height + j) * width + i]);
    target[id] = highest;
  }
}

kernel void unfold(global const float *source, global float *columns, int width, int height, int side, int count) {
  int id = get_global_id(0);
  if (id >= count) return;
  int x = id % width, y = id / width % height, channel = id / width / height;
  global float *target = columns + (channel * side * side * height + y) * width + x;
  for (int j = y - side / 2; j <= y + side / 2; j++) {
    for (int i = x - side / 2; i <= x + side / 2; i++) {
      *target = j >= 0 && j < height && i >= 0 && i < width ? source[(channel * height + j) * width + i] : 0;
      target += width * height;
    }
  }
}

kernel void swap_axes(global const float *source, global float *target, int channels, int area) {
  int id = get_global_id(0), channel = id % channels, pixel = id / channels % area, picture = id / channels / area;
  target[id] = source[(picture * channels + channel) * area + pixel];
}

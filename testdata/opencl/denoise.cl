// A recursive video denoiser. Each pixel is pulled towards its filtered left neighbour, then towards its filtered upper
// neighbour, then towards the last frame. Tables give the pull for each difference, so edges and motion are kept.
//
// A frame is planar 4:2:0, and its Y, U and V planes share a launch. Filtered values have 8 fractional bits.
// Each table has a part for luma and then a part for chroma.
#define TABLE_SIZE 8192

typedef struct {
  int offset;
  int width;
  int height;
  int table;
} Plane;

Plane findPlane(int index, int width, int height) {
  Plane plane = {0, width, height, 0};
  if (index > 0) {
    plane.width = (width + 1) / 2;
    plane.height = (height + 1) / 2;
    plane.offset = width * height + (index - 1) * plane.width * plane.height;
    plane.table = TABLE_SIZE;
  }
  return plane;
}

int lowPass(int neighbour, int value, __global const short* table) {
  return clamp(value + table[TABLE_SIZE / 2 + ((neighbour - value) >> 4)], 0, 0xff00);
}

// One work-item per row. Dimension 1 is the plane.
__kernel void denoise_rows(__global const uchar* frame, __global ushort* filtered, __global const short* spatial,
                           int width, int height) {
  Plane plane = findPlane(get_global_id(1), width, height);
  int y = get_global_id(0);
  if (y >= plane.height) return;

  int start = plane.offset + y * plane.width;
  int left = frame[start] << 8;
  for (int x = 0; x < plane.width; x++) {
    left = lowPass(left, frame[start + x] << 8, spatial + plane.table);
    filtered[start + x] = left;
  }
}

// One work-item per column. Dimension 1 is the plane.
__kernel void denoise_columns(__global const ushort* filtered, __global ushort* history, __global uchar* dst,
                              __global const short* spatial, __global const short* temporal, int width, int height) {
  Plane plane = findPlane(get_global_id(1), width, height);
  int x = get_global_id(0);
  if (x >= plane.width) return;

  int above = filtered[plane.offset + x];
  for (int y = 0; y < plane.height; y++) {
    int i = plane.offset + y * plane.width + x;
    above = lowPass(above, filtered[i], spatial + plane.table);
    int steady = lowPass(history[i], above, temporal + plane.table);
    history[i] = steady;
    dst[i] = (steady + 128) >> 8;
  }
}

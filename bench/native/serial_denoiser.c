// testdata/opencl/denoise.cl as plain C would have it: one pass over each plane, on one thread.
#include <stdint.h>
#include <stdlib.h>

enum { kTableSize = 8192 };

static int lowPass(int neighbour, int value, const int16_t* table) {
  const int pulled = value + table[kTableSize / 2 + ((neighbour - value) >> 4)];
  return pulled < 0 ? 0 : pulled > 0xff00 ? 0xff00 : pulled;
}

static void denoisePlane(const uint8_t* frame, uint16_t* history, uint8_t* dst, uint16_t* above, const int16_t* spatial,
                         const int16_t* temporal, int width, int height) {
  for (int y = 0; y < height; ++y, frame += width, history += width, dst += width) {
    int left = frame[0] << 8;
    for (int x = 0; x < width; ++x) {
      left = lowPass(left, frame[x] << 8, spatial);
      above[x] = lowPass(y == 0 ? left : above[x], left, spatial);
      history[x] = lowPass(history[x], above[x], temporal);
      dst[x] = (history[x] + 128) >> 8;
    }
  }
}

void denoiseSerially(const uint8_t* frame, uint16_t* history, uint8_t* dst, const int16_t* spatial,
                     const int16_t* temporal, int width, int height) {
  uint16_t* above = malloc(width * sizeof *above);
  size_t offset = 0;
  for (int plane = 0; plane < 3; ++plane) {
    const int table = plane == 0 ? 0 : kTableSize;
    const int w = plane == 0 ? width : (width + 1) / 2;
    const int h = plane == 0 ? height : (height + 1) / 2;
    denoisePlane(frame + offset, history + offset, dst + offset, above, spatial + table, temporal + table, w, h);
    offset += (size_t)w * h;
  }
  free(above);
}

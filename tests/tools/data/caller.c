// Calls the library that cl2cm compile makes of called.cl.
#include <stdio.h>

#include "libcalled.h"

enum { kCount = 100001 };
static float in[kCount], out[kCount + 1];

int main(void) {
  const int32_t shift[2] = {0, 10};
  for (int i = 0; i < kCount; ++i) in[i] = i;
  cl2cm_range range = {.global = {kCount}, .threads = 3};
  int status = called_mix_in(&range, out, in, 2, -3, shift);
  int wrong = out[kCount] != 0;
  for (int i = 0; i < kCount; ++i) wrong += out[i] != 2 * i + 7;
  printf("separate %d %d\n", status, wrong);

  range = (cl2cm_range){.global = {4}, .offset = {2}};
  status = called_mix_in(&range, in, in, 2, -3, shift);
  printf("in place %d %g %g %g %g\n", status, in[1], in[2], in[5], in[6]);

  int32_t sums[2] = {0};
  range = (cl2cm_range){.global = {64}};
  status = called_group_sum(&range, sums, 128);
  printf("groups %d %d %d\n", status, sums[0], sums[1]);
  printf("too much local %d\n", called_group_sum(&range, sums, 1 << 20) == CL2CM_NO_VARIANT);
  range.local[0] = 16;
  printf("other local size %d\n", called_group_sum(&range, sums, 64) == CL2CM_NO_VARIANT);
  range.local[0] = 7;
  printf("uneven %d\n", called_group_sum(&range, sums, 64) == CL2CM_INVALID_RANGE);

  uint8_t pixels[3][8] = {{0}};
  cl2cm_image image = {pixels, 5, 3, 1, 8, 24, 0x10B0, 0x10D2};
  range = (cl2cm_range){.global = {5, 3}};
  status = called_paint(&range, &image);
  printf("image %d %d %d\n", status, pixels[2][4], pixels[2][5]);
  image.channel_order = 0x10B5;
  printf("other format %d\n", called_paint(&range, &image) == CL2CM_NO_VARIANT);
}

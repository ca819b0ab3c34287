// Calls each function of libstored.so.
#include <stdio.h>

#include "libstored.h"

int main(void) {
  int32_t out[64] = {0};
  cl2cm_range range = {.global = {64}};
  int status = stored_scale(&range, out);
  printf("%d %d\n", status, out[1]);
  status = stored_reverse(&range, out);
  printf("%d %d\n", status, out[1]);

  uint8_t pixels[3][5][4] = {{{0}}};
  const cl2cm_image image = {pixels, 5, 3, 1, 20, 60, 0x10B5, 0x10D2};
  range = (cl2cm_range){.global = {5, 3}};
  status = stored_paint(&range, &image);
  printf("%d %d %d %d\n", status, pixels[2][4][0], pixels[2][4][1], pixels[2][4][3]);
}

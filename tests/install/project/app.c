#include <stdio.h>

#include "kernels.h"

int main(void) {
  int32_t values[] = {1, 2, 14};
  const cl2cm_range range = {.global = {3}};
  const int status = kernels_scale(&range, values);
  printf("%d %d\n", status, values[2]);
}

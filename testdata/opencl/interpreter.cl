enum Operation { ADD_ONE, DOUBLE_AND_ADD_ONE, NEGATE, SKIP_IF_ODD, STOP_IF_LARGE };

// Each work-item runs its own short program on an accumulator.
__kernel void interpreter(__global const uchar* programs, int length, __global int* results) {
  __global const uchar* next = programs + get_global_id(0) * length;
  __global const uchar* end = next + length;

  int accumulator = 0;
  while (next < end) {
    switch (*next++) {
      case DOUBLE_AND_ADD_ONE:
        accumulator *= 2;
        // fall through
      case ADD_ONE: accumulator += 1; break;
      case NEGATE: accumulator = -accumulator; break;
      case SKIP_IF_ODD:
        if (accumulator & 1) next++;
        continue;
      case STOP_IF_LARGE:
        if (accumulator > 10) goto done;
        break;
      default: accumulator ^= 5;
    }
  }
  accumulator += 1000;  // marks a program that ran to its end
done:
  results[get_global_id(0)] = accumulator;
}

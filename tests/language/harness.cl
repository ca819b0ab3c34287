// Each work-item leaves the line of a failed check, or 0. `id` and `one` come from memory, so nothing folds away.
// `mine` is 256 bytes of global memory for this work-item.
#ifndef ATTRIBUTES
#define ATTRIBUTES
#endif
#define CHECKS(name)                                                                           \
  void check_##name(int* line, int id, int one, global int* mine, local int* shared);          \
  kernel ATTRIBUTES void name(global int* lines, global const int* ids, global int* scratch) { \
    local int shared[64];                                                                      \
    int line = 0;                                                                              \
    const size_t i = get_global_id(0);                                                         \
    check_##name(&line, ids[i], ids[1], scratch + 64 * i, shared);                             \
    lines[i] = line;                                                                           \
  }                                                                                            \
  void check_##name(int* line, int id, int one, global int* mine, local int* shared)
#define CHECK(truth) *line = (truth) ? *line : __LINE__

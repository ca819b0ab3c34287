// For 45 work-items in one group, so the last sub-group is partial.
#define ATTRIBUTES __attribute__((intel_reqd_sub_group_size(SIZE)))
#include "harness.cl"

CHECKS(workGroups) {
  CHECK(work_group_reduce_add(id) == 990 && work_group_reduce_min(20.0f - id) == -24);
  CHECK(work_group_scan_inclusive_add((long)id << 32) == (long)(id * (id + 1) / 2) << 32);
  CHECK(work_group_scan_exclusive_max(id) == (id == 0 ? INT_MIN : id - 1) && work_group_broadcast(id * 3, 40 * one) == 120);
  CHECK(work_group_any(id == 44) && !work_group_all(id != 44));
}

CHECKS(lanesThatTakePart) {
  const int lane = id % SIZE, first = id - lane, count = min(SIZE, 45 - first);
  CHECK(get_max_sub_group_size() == SIZE && get_sub_group_size() == count && get_sub_group_local_id() == lane);
  const uint present = UINT_MAX >> (32 - count);
  CHECK(sub_group_ballot(lane % 2).x == (present & 0xaaaaaaaa) && get_sub_group_gt_mask().x == (present & ~1u << lane));
  CHECK(sub_group_clustered_reduce_add(1, 4) == min(4, count - lane / 4 * 4) && sub_group_reduce_add(1) == count);
  if (lane % 3 == one) {
    const uint4 active = sub_group_ballot(1);
    CHECK(active.x == (present & 0x92492492) && sub_group_elect() == (lane == 1) && sub_group_inverse_ballot(active));
    CHECK(sub_group_ballot_exclusive_scan(active) == lane / 3 && sub_group_ballot_bit_count(active) == (count + 1) / 3);
    CHECK(sub_group_broadcast_first(id) == first + 1 && sub_group_non_uniform_all(lane % 3 == 1));
    CHECK(sub_group_non_uniform_all_equal(first) && !sub_group_non_uniform_all_equal(id));
    CHECK(sub_group_non_uniform_scan_inclusive_mul(2.0f) == 2 << lane / 3 && sub_group_non_uniform_reduce_min(id) == first + 1);
    CHECK(sub_group_non_uniform_scan_exclusive_or(1u << lane) == (active.x & ((1u << lane) - 1)));
    CHECK(sub_group_non_uniform_scan_inclusive_logical_xor(id) == (lane / 3 + 1) % 2);
  }
  int met = 0;
  for (int round = 0; round < lane; ++round) met += sub_group_ballot_bit_count(sub_group_ballot(1));
  CHECK(met == lane * (count - 1) - lane * (lane - 1) / 2);
}

CHECKS(intelShufflesAndBlocks) {
  const int lane = id % SIZE, first = id - lane;
  CHECK(intel_sub_group_shuffle((float2)(id, -id), 2).y == -first - 2 && intel_sub_group_reduce_max((char)-lane) == 0);
  if (get_sub_group_size() < SIZE) return;
  CHECK(intel_sub_group_shuffle((long2)(id, -id), 2).y == -first - 2);
  CHECK(intel_sub_group_shuffle(as_half4((short4)(1, 2, 3, lane)), 5).w == as_half((short)5));
  CHECK(intel_sub_group_shuffle_down(lane, lane + SIZE, 3 * one) == lane + 3 && intel_sub_group_shuffle_xor(id, 1) == (id ^ 1));
  CHECK(intel_sub_group_shuffle_up((short)(lane - SIZE), (short)lane, 5) == lane - 5);
  CHECK(sub_group_rotate(lane, 3) == (lane + 3) % SIZE && sub_group_clustered_rotate(lane, 1, 4) == (lane & ~3) + (lane + 1) % 4);
  global uint* block = (global uint*)mine - 64 * lane;
  intel_sub_group_block_write2(block, (uint2)(lane, lane + SIZE));
  sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
  CHECK(block[SIZE + 3] == SIZE + 3 && intel_sub_group_block_read_ul((global ulong*)block) == ((2L * lane + 1) << 32 | 2 * lane));
  CHECK(intel_sub_group_block_read_us2((global ushort*)block).y == (lane % 2 ? 0 : (lane + SIZE) / 2));
}

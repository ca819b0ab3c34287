// Thread ids, barriers and fences.
#pragma once

#include "cm_primitives.h"

#define CM_GLOBAL_COHERENT_FENCE 1
#define CM_LOCAL_BARRIER 0x20
#define CM_SW_BARRIER 0x80

inline uint cm_local_id(uint dimension) { return cm_detail::query<cm_detail::ThreadQuery::LocalId>(dimension); }
inline uint cm_local_size(uint dimension) { return cm_detail::query<cm_detail::ThreadQuery::LocalSize>(dimension); }
inline uint cm_group_id(uint dimension) { return cm_detail::query<cm_detail::ThreadQuery::GroupId>(dimension); }
inline uint cm_group_count(uint dimension) { return cm_detail::query<cm_detail::ThreadQuery::GroupCount>(dimension); }

inline uint cm_linear_local_id() {
  return cm_local_id(0) + cm_local_size(0) * (cm_local_id(1) + cm_local_size(1) * cm_local_id(2));
}
inline uint cm_linear_local_size() { return cm_local_size(0) * cm_local_size(1) * cm_local_size(2); }
inline uint cm_linear_group_id() {
  return cm_group_id(0) + cm_group_count(0) * (cm_group_id(1) + cm_group_count(1) * cm_group_id(2));
}
inline uint cm_linear_group_count() { return cm_group_count(0) * cm_group_count(1) * cm_group_count(2); }
inline uint cm_linear_global_id() { return cm_linear_group_id() * cm_linear_local_size() + cm_linear_local_id(); }

inline void cm_barrier() { cm_detail::barrier(); }
inline void cm_fence(uchar flags = CM_GLOBAL_COHERENT_FENCE) { cm_detail::fence(flags); }
inline void cm_slm_fence(uchar flags) { cm_detail::fence(CM_GENX >= 1100 ? flags | CM_LOCAL_BARRIER : flags); }

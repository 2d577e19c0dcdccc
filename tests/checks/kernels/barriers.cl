// run: 8, 8, ints(8)
kernel void loop_count_differs(global int *out) {
  for (int k = get_local_id(0); k < 12; k += 8)
    barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence: only 4 of the work-group's 8 work-items wait here; 4 finished
}

void meet(void) {
  barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence: 4 wait elsewhere
}
// run: 8, 8, ints(8)
kernel void one_barrier_through_two_calls(global int *out) {
  if (get_local_id(0) % 2)
    meet();
  else
    meet();
}

// run: 8, 8, ints(8)
kernel void skipped_barrier_is_not_also_a_race(global int *out) {
  local int tile[8];
  int l = get_local_id(0);
  if (l >= 4) {
    tile[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence: returned
  }
  out[l] = tile[l | 4];
}

// run: 8, 8, ints(8)
kernel void collective_in_a_branch(global int *out) {
  if (get_local_id(0) < 6) out[get_local_id(0)] = work_group_reduce_add(1);  // barrier-divergence: only 6
}

// run: 64, 64, ints(64)
kernel void half_a_sub_group(global int *out) {
  if (get_local_id(0) < 48) out[get_local_id(0)] = sub_group_reduce_add(1);  // barrier-divergence: only 16 of the sub-group's 32
}

// run: 64, 64, ints(64)
kernel void whole_sub_groups_may_differ(global int *out) {
  if (get_sub_group_id() == 1) out[get_local_id(0)] = sub_group_reduce_add(1);
}

// run: 8, 8, ints(8)
kernel void async_copy_by_one_item(global int *in) {
  local int tile[8];
  if (get_local_id(0) == 0) async_work_group_copy(tile, in, 8, 0);  // barrier-divergence: only 1
}

// run: 8, 8, ints(8)
kernel void async_copy_of_each_items_own_part(global int *in) {
  local int tile[8];
  int l = get_local_id(0);
  event_t done = async_work_group_copy(tile + l, in + l, 1, 0);  // barrier-divergence: different arguments
  wait_group_events(1, &done);
}

// run: 16, 8, data([0, 1])
kernel void whole_groups_return_early(global int *skip) {
  if (skip[get_group_id(0)]) return;
  barrier(CLK_LOCAL_MEM_FENCE);
}

// run: 64, 16, ints(65)
kernel void shift_in_place(global int *data) {
  int i = get_global_id(0);
  data[i] = data[i + 1] + 1;  // data-race: read of data[1]
}

// run: 64, 16, ints(64)
kernel void only_neighbouring_groups_overlap(global int *data) {
  data[get_group_id(0) * 15 + get_local_id(0)] = get_global_id(0);  // data-race: write of data[15] races with another work-group's write
}

// run: 64, 16, ints(64)
kernel void overlapping_groups_store_the_same(global int *data) {
  int i = get_group_id(0) * 15 + get_local_id(0);
  data[i] = 3 * i;
}

// run: 8, 8, ints(1)
kernel void same_last_value_after_another(global int *flag) {
  if (get_global_id(0) == 0) *flag = 5;
  *flag = 1;  // data-race: write-write
}

// run: 16, 8, ints(1)
kernel void same_value_flag_is_also_read(global int *flag) {
  if (*flag == 0)  // data-race: read-write
    *flag = 0;
}

// run: 16, 8, ints(2), ints(16)
kernel void two_constants_for_one_flag(global int *flags, global int *in) {
  int x = in[get_global_id(0)];
  if (x == 3) flags[x % 2] = 1;
  if (x == 13) flags[x % 2] = 2;  // data-race: write of flags[1]
}

// run: 8, 8, ints(16), ints(8)
kernel void tile_is_refilled_while_it_is_read(global int *in, global int *out) {
  local int tile[8];
  for (int t = 0; t < 2; t++) {
    event_t done = async_work_group_copy(tile, in + 8 * t, 8, 0);
    wait_group_events(1, &done);
    out[get_local_id(0)] += tile[0];  // data-race: races with an async copy's write
  }
}

// run: 8, 8, ints(4)
kernel void same_vector(global int4 *out) {
  *out = (int4)(1, 2, 3, 4);
}

// run: 8, 8, ints(4)
kernel void vectors_differ_in_the_last_lane(global int4 *out) {
  *out = (int4)(1, 2, 3, get_global_id(0));  // data-race: write-write
}

// run: 8, 8, ints(4)
kernel void byte_inside_anothers_word(global int *words) {
  int i = get_global_id(0);
  if (i == 0) words[1] = 0;
  if (i == 7) ((global char *)words)[6] = 1;  // data-race: write-write
}

// run: 32, 16, ints(32), local(16), 3
kernel void second_barrier_of_the_loop_is_missing(global int *data, local int *tile, int rounds) {
  int l = get_local_id(0), sum = 0;
  for (int r = 0; r < rounds; r++) {
    tile[l] = r + l;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += tile[15 - l];  // data-race: read of tile[15]
  }
  data[get_global_id(0)] = sum;
}

// run: 32, 16, ints(32), local(16), data([3])
kernel void so_it_is_where_the_count_is_loaded(global int *data, local int *tile, global int *rounds) {
  int l = get_local_id(0), sum = 0;
  for (int r = 0; r < *rounds; r++) {
    tile[l] = r + l;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += tile[15 - l];  // data-race: read of tile[15]
  }
  data[get_global_id(0)] = sum;
}

// run: 32, 16, ints(32), local(16), data([0])
kernel void barrier_that_data_skips(global int *data, local int *tile, global int *wanted) {
  int l = get_local_id(0);
  tile[l] = l;
  if (*wanted) barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[l ^ 1];  // data-race: read of tile[1]
}

// run: 16, 16, ints(16)
kernel void local_memory_needs_the_local_fence(global int *out) {
  local int tile[16];
  tile[get_local_id(0)] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[get_local_id(0)] = tile[0];  // data-race: lacks CLK_LOCAL_MEM_FENCE
}

// run: 16, 16, ints(16)
kernel void a_later_barrier_has_the_fence(global int *data) {
  int l = get_local_id(0);
  data[l] = l;
  barrier(CLK_LOCAL_MEM_FENCE);
  barrier(CLK_GLOBAL_MEM_FENCE);
  int other = data[15 - l];
  barrier(CLK_GLOBAL_MEM_FENCE);
  data[l] = other;
}

// run: 16, 16, ints(16)
kernel void mem_fence_is_no_barrier(global int *out) {
  local int first;
  if (get_local_id(0) == 0) first = 3;
  mem_fence(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = first;  // data-race: read of first
}

// run: 16, 8, *[ints(17)] * 2
kernel void arguments_share_a_buffer(global const int *in, global int *out) {
  out[get_global_id(0) + 1] = in[get_global_id(0)] + 1;  // data-race: read of in[1]
}

// run: 16, 8, *[ints(16)] * 2
kernel void shared_buffer_used_in_place(global const int *in, global int *out) {
  out[get_global_id(0)] = in[get_global_id(0)] + 1;
}

// run: 8, 2, data([3, 1, 4, 7, 5, 0, 2, 6]), ints(8)
kernel void scatter_by_a_permutation(global int *to, global int *out) {
  out[to[get_global_id(0)]] = get_global_id(0);
}

// run: 8, 2, data([3, 1, 4, 7, 5, 0, 4, 6]), ints(8)
kernel void scatter_with_one_collision(global int *to, global int *out) {
  out[to[get_global_id(0)]] = get_global_id(0);  // data-race: write of out[4]
}

// run: 32, 8, zeros(1), ints(32)
kernel void slots_from_an_atomic_counter(global int *next, global int *out) {
  out[atomic_inc(next)] = get_global_id(0);
}

// run: 16, 8, zeros(1)
kernel void reset_while_others_add(global int *total) {
  if (get_global_id(0) == 0) *total = 0;
  atomic_add(total, 1);  // data-race: atomic update of total[0]
}

// run: 16, 8, zeros(1)
kernel void atomics_of_too_narrow_a_scope(global atomic_int *total) {
  atomic_fetch_add_explicit(total, 1, memory_order_relaxed, memory_scope_work_group);  // data-race: another work-group's
}

// run: 16, 8, zeros(2)
kernel void narrow_scope_is_enough(global atomic_int *totals) {
  atomic_fetch_add_explicit(totals + get_group_id(0), 1, memory_order_relaxed, memory_scope_work_group);
}

// run: 64, 64, ints(64)
kernel void sub_group_barrier_for_a_whole_group(global int *out) {
  local int tile[64];
  int l = get_local_id(0);
  tile[l] = l;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = tile[(l + 1) % 64];  // data-race: read of tile[32]
}

// run: 64, 64, ints(64)
kernel void only_one_sub_group_has_a_barrier(global int *out) {
  local int tile[64];
  int l = get_local_id(0);
  tile[l] = l;
  if (get_sub_group_id() == 0) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = tile[l ^ 1];  // data-race: read of tile[33]
}

// run: 64, 64, ints(64)
kernel void sub_group_loop_lacks_its_second_barrier(global int *out) {
  local int tile[64];
  int l = get_local_id(0);
  for (int k = 0; k < 100; k++) {
    tile[l] = k;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[l] += tile[l ^ 1];  // data-race: read of tile[1]
  }
}

// run: 64, 64, ints(2)
kernel void reduction_within_sub_groups(global int *out) {
  local int tile[64];
  int l = get_local_id(0), lane = get_sub_group_local_id();
  tile[l] = l;
  for (int step = 16; step > 0; step /= 2) {
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) tile[l] += tile[l + step];
  }
  if (lane == 0) out[get_sub_group_id()] = tile[l];
}

// run: 16, 4, zeros(1), zeros(1)
kernel void spin_lock(global atomic_int *lock, global int *total) {
  for (bool done = false; !done;) {
    if (atomic_exchange_explicit(lock, 1, memory_order_acquire) == 0) {
      *total += 1;
      atomic_store_explicit(lock, 0, memory_order_release);
      done = true;
    }
  }
}

// run: 16, 4, zeros(2), zeros(1)
kernel void two_locks_for_one_total(global atomic_int *locks, global int *total) {
  global atomic_int *lock = locks + get_global_id(0) % 2;
  for (bool done = false; !done;) {
    if (atomic_exchange_explicit(lock, 1, memory_order_acquire) == 0) {
      *total += 1;  // data-race: total[0]
      atomic_store_explicit(lock, 0, memory_order_release);
      done = true;
    }
  }
}

// run: 32, 8, ints(4), zeros(1), ints(8)
kernel void last_group_sums_up(global int *partial, global int *tickets, global int *out) {
  local bool is_last;
  if (get_local_id(0) == 0) {
    partial[get_group_id(0)] = 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    is_last = atomic_inc(tickets) == get_num_groups(0) - 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (is_last) out[get_local_id(0)] = partial[get_local_id(0) % 4];
}

// run: 32, 8, ints(4), zeros(1), ints(8)
kernel void released_with_the_local_fence(global int *partial, global int *tickets, global int *out) {
  local bool is_last;
  if (get_local_id(0) == 0) {
    partial[get_group_id(0)] = 1;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    is_last = atomic_inc(tickets) == get_num_groups(0) - 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (is_last) *out = partial[0] * 0;  // data-race: the fence between them lacks CLK_GLOBAL_MEM_FENCE
}

// run: 8, 8, zeros(1), ints(1)
kernel void local_memory_acquired_with_the_global_fence(global int *tickets, global int *out) {
  local int slots[8];
  slots[get_local_id(0)] = 1;
  write_mem_fence(CLK_LOCAL_MEM_FENCE);
  if (atomic_inc(tickets) < 7) return;
  read_mem_fence(CLK_GLOBAL_MEM_FENCE);
  for (int k = 0; k < 8; k++) *out = slots[k];  // data-race: the fence between them lacks CLK_LOCAL_MEM_FENCE
}

// run: 8, 8, zeros(1), ints(8), ints(1)
kernel void a_fence_for_each_memory(global int *tickets, global int *cells, global int *out) {
  local int slots[8];
  slots[get_local_id(0)] = cells[get_local_id(0)] = 1;
  mem_fence(CLK_LOCAL_MEM_FENCE);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(tickets) < 7) return;
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  for (int k = 0; k < 8; k++) *out = slots[k] + cells[k];
}

// run: 64, 16, zeros(1)
kernel void lost_update_on_two_lines(global int *total) {
  int old = *total;  // data-race: read of total[0]
  *total = old + 1;
}

// run: 64, 16, zeros(1)
kernel void unguarded_maximum_on_two_lines(global int *most) {
  if (get_global_id(0) > *most)  // data-race: read of most[0]
    *most = get_global_id(0);
}

// run: 8, 4, ints(8), zeros(1), ints(1)
kernel void written_after_the_release(global int *partial, global atomic_int *tickets, global int *out) {
  int ticket = atomic_fetch_add(tickets, 1);
  partial[get_global_id(0)] = 1;
  if (ticket == 7) *out = partial[0];  // data-race: read of partial[0]
}

// run: 8, 4, ints(8), zeros(1), ints(1)
kernel void release_without_acquire(global int *partial, global atomic_int *tickets, global int *out) {
  partial[get_global_id(0)] = 1;
  int ticket = atomic_fetch_add_explicit(tickets, 1, memory_order_release);
  if (ticket == 7) *out = partial[0];  // data-race: read of partial[0]
}

// run: 16, 8, ints(64), ints(16)
kernel void double_buffered_copies(global int *in, global int *out) {
  local int tiles[2][8];
  int sum = 0;
  event_t next = async_work_group_copy(tiles[0], in, 8, 0);
  for (int t = 0; t < 4; t++) {
    wait_group_events(1, &next);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < 3) next = async_work_group_strided_copy(tiles[(t + 1) % 2], in + 16 * t, 8, 2, 0);
    sum += tiles[t % 2][7 - get_local_id(0)];
  }
  out[get_global_id(0)] = sum;
}

// run: 8, 8, ints(16), ints(8)
kernel void waits_for_the_wrong_copy(global int *in, global int *out) {
  local int a[8], b[8];
  event_t copies[2] = {async_work_group_copy(a, in, 8, 0), async_work_group_copy(b, in + 8, 8, 0)};
  wait_group_events(1, copies);
  barrier(CLK_LOCAL_MEM_FENCE);
  int first = a[get_local_id(0)];
  out[get_local_id(0)] = first + b[get_local_id(0)];  // data-race: read of b[0] races with an async copy's write
  wait_group_events(1, copies + 1);
}

// run: 8, 8, ints(8)
kernel void copied_out_without_a_barrier(global int *out) {
  local int tile[8];
  tile[get_local_id(0)] = 1;
  event_t done = async_work_group_copy(out, tile, 8, 0);  // data-race: async copy's read of tile[0]
  wait_group_events(1, &done);
}

// run: 16, 8, unwritten(16)
kernel void copied_out_after_a_barrier(global int *out) {
  local int tile[8];
  tile[get_local_id(0)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t done = async_work_group_copy(out + 8 * get_group_id(0), tile, 8, 0);
  wait_group_events(1, &done);
}

// run: (4, 4), (2, 2), image((4, 4))
kernel void two_items_for_each_pixel(write_only image2d_t image) {
  int x = get_global_id(0), y = get_global_id(1);
  write_imagef(image, (int2)(x, y / 2), (float4)(y));  // data-race: pixel (0,0) of 'image'
}

// run: 20, 8, ints(20)
kernel void groups_of_unequal_size(global int *data) {
  local int tile[8];
  int l = get_local_id(0);
  tile[l] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[get_local_size(0) - 1 - l];
}

// run: 4, 1, zeros(4), zeros(1)
kernel void last_ticket_resets_the_counter(global int *parts, global int *tickets) {
  parts[get_group_id(0)] = 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(tickets) != get_num_groups(0) - 1) return;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  parts[0] += parts[1] + parts[2] + parts[3];
  *tickets = 0;
}

// run: 4, 1, zeros(1)
kernel void first_ticket_resets_the_counter(global int *tickets) {
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(tickets) != 0) return;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  *tickets = 1;  // data-race: tickets[0]
}

// run: 64, 16, zeros(65), zeros(1)
kernel void place_from_a_racing_read_is_no_second_race(global int *list, global int *length) {
  atomic_inc(length);
  barrier(CLK_GLOBAL_MEM_FENCE);
  list[*length] = get_global_id(0);  // data-race: length[0]
}

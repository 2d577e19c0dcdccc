typedef struct { float x, y; int kind; } Point;

// run: 8, 8, ints(8)
kernel void set_on_one_path(global int *out) {
  int i = get_global_id(0), sign;
  if (i > 4) sign = 1;
  if (i < 4) sign = -1;
  out[i] = sign * 3;  // uninitialized-value: a value from 'sign', which was never written, is stored to 'out'
}

// run: 8, 8, ints(8)
kernel void names_the_variable_that_is_unset(global int *out) {
  int i = get_global_id(0), first, second;
  if (i < 100) first = 1;
  if (i != 3) second = 2;
  out[i] = first + second;  // uninitialized-value: from 'second'
}

// run: 4, 4, ints(4)
kernel void each_iteration_starts_unset(global int *out) {
  for (int k = 0; k < 2; k++) {
    int fresh;
    if (k == 0) fresh = 1;
    out[get_global_id(0)] = fresh;  // uninitialized-value: 'fresh'
  }
}

// run: 4, 4, ints(4)
kernel void unset_index_is_not_also_a_race(global int *out) {
  int slot;
  out[slot] = get_global_id(0);  // uninitialized-value: decides an address
}

// run: 4, 4, ints(4)
kernel void unset_pointer(global int *out) {
  global int *p;
  *p = 1;  // uninitialized-value: from 'p'
}

// run: 4, 4, ints(4)
kernel void unset_divisor_is_not_also_zero(global int *out) {
  int count;
  out[get_global_id(0)] = 10 / count;  // uninitialized-value: from 'count'
}

// run: 1, 1
kernel void printed() {
  float x;
  printf("%f\n", x);  // uninitialized-value: is printed
}

// run: 4, 4, ints(4)
kernel void switched_on(global int *out) {
  int mode;
  switch (mode) {  // uninitialized-value: decides a branch
    case 1: out[get_global_id(0)] = 1; break;
    case 2: out[get_global_id(0)] = 5; break;
  }
}

int sign_of(int x) {
  if (x > 0) return 1;
  if (x < 0) return -1;
}
// run: 4, 4, ints(4)
kernel void missing_return(global int *out) {
  out[get_global_id(0)] = sign_of(get_global_id(0));  // uninitialized-value: an unwritten value
}

Point make_point(float x) {
  Point p;
  p.x = p.y = x;
  return p;
}
// run: 4, 4, ints(4)
kernel void member_never_set(global int *out) {
  Point p = make_point(1);
  out[get_global_id(0)] = p.kind;  // uninitialized-value: p.kind
}

// run: 4, 4, ints(12)
kernel void struct_with_an_unset_member_is_copied(global Point *out) {
  out[get_global_id(0)] = make_point(2);
}

// run: 4, 4, ints(16)
kernel void vector_lane_never_set(global float4 *out) {
  float4 v;
  v.xyz = 1;
  out[get_global_id(0)] = v * 2;  // uninitialized-value: from 'v'
}

// run: 4, 4, ints(4)
kernel void unset_lanes_are_not_used(global float *out) {
  float4 v;
  v.xy = get_global_id(0);
  float4 w = sqrt(v * v + 1).yxwz;
  out[get_global_id(0)] = w.x + length(fmax(v, 0.5f).xy) + shuffle(v, (uint2)(1, 0)).x;
}

// run: 4, 4, ints(4), 4
kernel void bytes_shifted_in(global uint *out, int count) {
  uint word;
  for (int k = 0; k < count; k++) word = word << 8 | k;
  out[get_global_id(0)] = word;
}

// run: 4, 4, ints(4), 3
kernel void too_few_bytes_shifted_in(global uint *out, int count) {
  uint word;
  for (int k = 0; k < count; k++) word = word << 8 | k;
  out[get_global_id(0)] = word;  // uninitialized-value: 'word'
}

// run: 4, 4, ints(4), 0
kernel void masked_away(global uint *out, int zero) {
  uint flags, junk;
  flags |= 1;
  flags &= ~2u;
  out[get_global_id(0)] = (flags & 3) + junk * zero + bitselect(junk, 7u, ~0u);
}

// run: 4, 4, ints(4), unwritten(4)
kernel void zero_times_garbage(global float *x, global float *y) {
  int i = get_global_id(0);
  y[i] = 2 * x[i] + 0.0f * y[i];  // uninitialized-value: a value from y[0]
}

// run: 4, 4, unwritten(8)
kernel void reads_back_its_own_write(global int *scratch) {
  int i = get_global_id(0);
  scratch[i] = i;
  scratch[i + 4] = scratch[i] + 1;
}

// run: 8, 4, unwritten(1)
kernel void counter_never_zeroed(global int *counter) {
  atomic_inc(counter);  // uninitialized-value: counter[0]
}

// run: 8, 8, ints(8), ints(4)
kernel void local_bins_never_zeroed(global int *in, global int *out) {
  local int bins[4];
  int l = get_local_id(0);
  atomic_inc(&bins[in[l] % 4]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l < 4) out[l] = bins[l];  // uninitialized-value: bins[0]
}

// run: 8, 8, ints(1)
kernel void exchange_defines(global int *out) {
  local int cell;
  atomic_xchg(&cell, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) *out = cell;
}

// run: 16, 8, ints(16)
kernel void left_over_from_the_last_group(global int *out) {
  local int tile[8];
  int l = get_local_id(0);
  if (get_group_id(0) == 0) tile[l] = l;
  out[get_global_id(0)] = tile[l];  // uninitialized-value: tile[0]
}

// run: 8, 8, ints(1), local(8)
kernel void unset_sum_passes_through_local_memory(global int *out, local int *part) {
  int l = get_local_id(0), sum;
  sum += l;
  part[l] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l == 0) *out = part[3];  // uninitialized-value: part[3], which holds no defined value
}

// run: 4, 4, ints(4), 3
kernel void private_array_partly_set(global int *out, int count) {
  int window[4];
  for (int k = 0; k < count; k++) window[k] = k;
  out[get_global_id(0)] = window[get_global_id(0)];  // uninitialized-value: window[3]
}

// run: 4, 4, ints(4)
kernel void initialiser_zeroes_the_rest(global int *out) {
  int window[40] = {1};
  out[get_global_id(0)] = window[get_global_id(0) * 9];
}

// run: 8, 8, ints(8)
kernel void broadcast_from_the_one_that_is_set(global int *out) {
  int chosen;
  if (get_local_id(0) == 0) chosen = 7;
  out[get_global_id(0)] = work_group_broadcast(chosen, 0) + sub_group_broadcast(chosen, 0);
}

// run: 4, 4, ints(4)
kernel void second_results_are_written(global float *out) {
  float whole;
  int exponent;
  float fraction = modf(2.5f, &whole) + frexp(8.0f, &exponent);
  out[get_global_id(0)] = fraction + whole + exponent;
}

// run: 8, 8, unwritten(8), ints(8)
kernel void async_copy_carries_unwritten_bytes(global int *in, global int *out) {
  local int tile[8];
  event_t done = async_work_group_copy(tile, in, 8, 0);
  wait_group_events(1, &done);
  out[get_local_id(0)] = tile[get_local_id(0)];  // uninitialized-value: tile[0]
}

// run: 4, 4, image((4, 4), written=False), ints(4)
kernel void image_never_written(read_only image2d_t image, global float *out) {
  const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  out[get_global_id(0)] = read_imagef(image, edge, (int2)(1, 1)).x;  // uninitialized-value: of 'image'
}

// run: 4, 4, ints(4), -1
kernel void least_integer_by_minus_one(global int *out, int divisor) {
  out[get_global_id(0)] = (INT_MIN + (int)get_global_id(0)) % divisor;  // undefined-arithmetic: overflow
}

// run: 4, 4, ints(16)
kernel void one_lane_divides_by_zero(global uint4 *out) {
  out[get_global_id(0)] = (uint4)(9) / out[get_global_id(0)];  // undefined-arithmetic: by zero
}

// run: 4, 4, ints(4)
kernel void guarded_and_floating_divisions(global int *data) {
  int d = data[get_global_id(0)];
  data[get_global_id(0)] = (d != 0 ? 10 / d : 0) + (d && 7 % d) + isinf(1.0f / d);
}

// run: 64, 64, ints(64)
kernel void long_loop_reads_ahead_of_its_writes(global int *out) {
  int steps[128], sum = 0;
  for (int k = 65; k < 128; k++) steps[k] = 0;
  for (int k = 0; k < 128; k++) {
    steps[k] = k;
    sum += steps[127 - k];
  }
  out[get_global_id(0)] = sum;  // uninitialized-value: steps[64]
}

// run: (4, 4), (4, 4), image((4, 4))
kernel void image_keeps_only_its_own_channels(write_only image2d_t red) {
  float4 set, unset;
  set.x = unset.y = 1;
  write_imagef(red, (int2)(get_global_id(0), get_global_id(1)), set);
  write_imagef(red, (int2)(get_global_id(0), get_global_id(1)), unset);  // uninitialized-value: 'unset'
}

// run: 4, 4, ints(16)
kernel void built_ins_move_unwritten_bits_exactly(global uint4 *out) {
  global uint4 *own = out + get_global_id(0);
  uchar4 bytes;
  bytes.xy = convert_uchar2(own->xy);
  uint word = as_uint(bytes), swapped = rotate(word & 0x00ff00ffu, 24u) | rotate(word & 0xff00ff00u, 8u);
  own->x = swapped >> 16;
  own->y = (upsample(bytes.z, bytes.x) & 0xff) + convert_ushort(word) + (__builtin_bswap32(word) >> 16);
  own->zw = rotate((uint2)(word), (uint2)(16, 20)) >> 20;
  own->y = word % 256 + swapped / 65536 + word * 65536;
  own->x = swapped & 0xffff;  // uninitialized-value: 'bytes'
}

// run: 4, 4, ints(16)
kernel void built_ins_keep_unwritten_lanes_apart(global float4 *out) {
  global float4 *own = out + get_global_id(0);
  float4 point, cosines, wholes;
  int4 exponents;
  point.xyz = own->xyz;
  *own = cross(point, point.zyxw);
  own->xyz = (sincos(point, &cosines) + fract(point, &wholes) + frexp(point, &exponents)).xyz;
  own->xyz = cosines.xyz + wholes.xyz + convert_float3(exponents.xyz);
  own->w = cosines.w;  // uninitialized-value: 'point'
}

// run: 4, 4, unwritten(4), ints(4)
kernel void unwritten_input_is_one_bug_though_others_use_it(global int *in, global int *out) {
  local int shared[4];
  int l = get_local_id(0);
  if (l == 0) shared[0] = in[0];
  if (l == 0 && in[0] > 0) out[0] = 1;  // uninitialized-value: in[0]
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l == 1) out[1] = shared[0];
}

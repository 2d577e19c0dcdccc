typedef struct { int id; float weights[3]; int after; } Record;
typedef struct { global int *first, *second; } Pair;
typedef struct { int count; int items[1]; } List;
constant int primes[4] = {2, 3, 5, 7};
global int counters[3];

// run: (16, 16), (8, 8), ints(15 * 15), 15
kernel void guard_misses_one_axis(global int *grid, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < n) grid[y * n + x] = 0;  // out-of-bounds: write of grid[225], but 'grid' holds 225 ints
}

// run: (16, 16), (8, 8), ints(15 * 15), 15
kernel void guard_covers_both_axes(global int *grid, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < n && y < n) grid[y * n + x] = 0;
}

// run: 8, 4, ints(8), data([0, 1, 2, 3, 4, 5, 8, 7]), ints(8)
kernel void gather_past_the_end(global int *table, global int *index, global int *out) {
  int i = get_global_id(0);
  out[i] = 100 / (table[index[i]] + (i != 6));  // out-of-bounds: read of table[8]
}

// run: 4, 4, ints(20), 3
kernel void member_array(global Record *records, int k) {
  records[get_global_id(0)].weights[k] = 1;  // out-of-bounds: write of records[0].weights[3], but 'records[0].weights' holds 3 floats
}

// run: 4, 4, ints(18)
kernel void last_record_is_cut_short(global Record *records) {
  records[get_global_id(0)].after = 1;  // out-of-bounds: write of records[3].after
}

// run: 4, 4, ints(15), ints(20)
kernel void struct_copy(global Record *in, global Record *out) {
  out[get_global_id(0)] = in[get_global_id(0)];  // out-of-bounds: read of in[3], but 'in' holds 3 Records
}

// run: 4, 4, ints(8)
kernel void trailing_array_may_be_longer(global List *list) {
  list->items[get_global_id(0) + 2] = 1;
}

// run: 8, 8, ints(8)
kernel void constant_table(global int *out) {
  out[get_global_id(0)] = primes[get_global_id(0) % 5];  // out-of-bounds: read of primes[4], but 'primes' holds 4 ints
}

// run: 4, 4
kernel void program_variable() {
  counters[get_global_id(0)] = 1;  // out-of-bounds: write of counters[3]
}

// run: 1, 1, ints(1)
kernel void constant_index_through_a_pointer(global int *out) {
  int pair[2] = {1, 2};
  int *p = pair;
  out[0] = p[2];  // out-of-bounds: read of pair[2], but 'pair' holds 2 ints
}

// run: 1, 1, ints(1)
kernel void past_a_scalar(global int *out) {
  int one = 1;
  int *p = &one;
  p[1] = 2;  // out-of-bounds: write of byte 4 of 'one'
  out[0] = one;
}

// run: 8, 8, ints(8)
kernel void vector_subscript(global int *out) {
  int4 v = (int4)(1, 2, 3, 4);
  out[get_global_id(0)] = v[get_global_id(0) % 5];  // out-of-bounds: index 4
}

// run: 4, 4, ints(15), ints(4)
kernel void vector_load_over_the_end(global int *in, global int *out) {
  out[get_global_id(0)] = vload4(get_global_id(0), in).w;  // out-of-bounds: read of 16 bytes at in[12]
}

// run: 4, 4, ints(12), ints(12)
kernel void packed_triples(global int *in, global int *out) {
  vstore3(vload3(get_global_id(0), in) + 1, get_global_id(0), out);
}

// run: 8, 8, ints(8), ints(4)
kernel void pointers_kept_in_an_array(global int *a, global int *b) {
  global int *both[2] = {a, b};
  int i = get_global_id(0);
  both[i % 2][i] = 0;  // out-of-bounds: write of b[5], but 'b' holds 4 ints
}

// run: 4, 4, ints(8), ints(8), 1
kernel void stored_pointers_leave_and_come_back(global int *a, global int *b, int k) {
  Pair pairs[2] = {{a - 1000, b + 8}, {b - 1000, a + 8}};
  Pair chosen = pairs[k];
  chosen.first[1000 + get_global_id(0)] = chosen.second[-1];
}

// run: 4, 4, ints(5), ints(64), 3
kernel void swapped_pointers(global int *small, global int *large, int rounds) {
  global int *from = small, *to = large;
  for (int round = 0; round < rounds; round++) {
    to[get_global_id(0) + 4 * round] = 0;  // out-of-bounds: write of small[5]
    global int *swap = from;
    from = to;
    to = swap;
  }
}

// run: 4, 4, ints(8)
kernel void pointers_from_integers(global int *data) {
  local int shared[4];
  int own[2] = {1, 2};
  int i = get_global_id(0);
  *(local int *)((size_t)shared + 4 * i) = *(private int *)((size_t)own + 4);
  *(global int *)((size_t)data + 4 * i) = shared[i];
}

// run: 4, 4, ints(8)
kernel void integer_pointer_overruns(global int *data) {
  global int *p = (global int *)((size_t)data + 16);
  p[get_global_id(0) + 1] = 0;  // out-of-bounds: write of byte 32 of the buffer
}

// run: 1, 1, ints(2), 123456
kernel void invented_address(global int *data, int address) {
  *(global int *)((size_t)address * 4096) = 1;  // out-of-bounds: through a pointer into no buffer
}

// run: 4, 4, ints(4)
kernel void null_on_one_path(global int *data) {
  global int *p = get_global_id(0) == 2 ? 0 : data;
  p[get_global_id(0)] = 1;  // out-of-bounds: through a null pointer
}

// run: 4, 4, ints(4)
kernel void cast_to_the_wrong_space(global int *data) {
  int *any = data;
  *to_local(any) = 1;  // out-of-bounds: through a null pointer
}

// run: 2, 2, ints(4), 1 << 30
kernel void index_overflows(global char *data, int step) {
  int i = get_global_id(0);
  data[i * step * 2] = 1;  // out-of-bounds: write of data[-2147483648]
}

// run: 8, 8, ints(7)
kernel void atomic_overrun(global int *bins) {
  atomic_inc(&bins[get_global_id(0)]);  // out-of-bounds: atomic update of bins[7]
}

// run: 4, 4, ints(4), ints(3)
kernel void second_result(global float *sines, global float *cosines) {
  int i = get_global_id(0);
  sines[i] = sincos((float)i, cosines + i);  // out-of-bounds: write of cosines[3]
}

// run: 8, 8, ints(64)
kernel void flat_walk_of_a_tile(global int *out) {
  local int tile[8][8];
  local int *flat = &tile[0][0];
  for (int i = get_local_id(0); i < 64; i += 8) flat[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int x = 0; x < 8; x++) out[get_local_id(0) * 8 + x] = tile[get_local_id(0)][x];
}

// run: 8, 8, ints(8)
kernel void tile_column(global int *out) {
  local int tile[4][8];
  int l = get_local_id(0);
  tile[l][1] = l;  // out-of-bounds: write of tile[4][1], but 'tile' holds 4 rows
}

// run: 32, 16, ints(30), ints(32)
kernel void async_copy_overruns(global int *in, global int *out) {
  local int tile[16];
  event_t done = async_work_group_copy(tile, in + get_group_id(0) * 16, 16, 0);  // out-of-bounds: async copy's read of in[30]
  wait_group_events(1, &done);
  out[get_global_id(0)] = tile[get_local_id(0)];
}

// run: (4, 4), (4, 4), image((4, 3)), ints(16)
kernel void image_read_without_a_sampler(read_only image2d_t image, global float *out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  out[at.y * 4 + at.x] = read_imagef(image, at).x;  // out-of-bounds: read of pixel (0,3) of 'image', but the image's size is 4x3
}

// run: 5, 5, image((4, 3)), ints(5)
kernel void image_read_without_addressing(read_only image2d_t image, global float *out) {
  const sampler_t none = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;
  out[get_global_id(0)] = read_imagef(image, none, (float2)(get_global_id(0) + 0.5f, 0.5f)).x;  // out-of-bounds: pixel (4,0)
}

// run: 5, 5, image((4, 3)), ints(5)
kernel void image_read_that_repeats(read_only image2d_t image, global float *out) {
  const sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
  out[get_global_id(0)] = read_imagef(image, repeat, (float2)(get_global_id(0) * 1.3f, -7.0f)).x;
}

// run: 4, 4, ints(8)
kernel void int_at_an_odd_byte(global char *bytes) {
  *(global int *)(bytes + 5 * get_global_id(0)) = 0;  // misaligned-access: at bytes[5] needs an alignment of 4
}

// run: 4, 4, ints(16)
kernel void vectors_over_plain_arrays(global float4 *out) {
  local float shared[16];
  char own[16] = {0};
  ((local float4 *)shared)[get_local_id(0)] = *(float4 *)own;
  out[get_local_id(0)] = ((local float4 *)shared)[get_local_id(0)];
}

// run: 4, 4, ints(16)
kernel void vector_inside_a_local_array(global float4 *out) {
  local float shared[20];
  *(local float4 *)&shared[5 * get_local_id(0)] = 0;  // misaligned-access: at shared[5] needs an alignment of 16
}

// run: 4, 4, ints(4)
kernel void int_inside_a_private_array(global int *out) {
  char own[16] = {0};
  out[get_global_id(0)] = *(int *)(own + get_global_id(0));  // misaligned-access: at own[1] needs an alignment of 4
}

// run: 1, 1, zeros(16)
kernel void vector_over_an_array_at_an_odd_place(global int4 *out) {
  local char odd[3];
  local int shared[8];
  local int4 *vectors = (local int4 *)shared;
  odd[out[0].x] = 1;
  vectors[out[0].y] = out[1];
  out[2] = vectors[out[0].z] + odd[out[0].w];
}

// run: 4, 4, write_only(4)
kernel void accumulates_into_write_only(global int *sums) {
  sums[get_global_id(0)] += 1;  // access-violation: read of sums[0], but 'sums' was created with CL_MEM_WRITE_ONLY
}

// run: 4, 4, read_only(4), 0
kernel void write_to_read_only_never_runs(global int *data, int shouldWrite) {
  if (shouldWrite) data[get_global_id(0)] = 0;
}

// run: 1, 1
kernel void writes_a_constant() {
  *(global int *)(size_t)&primes[1] = 4;  // access-violation: write of primes[1], but 'primes' is constant
}

constant int pair[2] = {1, 2}, triple[3] = {3, 4, 5};
constant int *constant rows[3] = {pair, triple, triple + 1};

// run: 3, 3, ints(3)
kernel void table_of_pointers_keeps_each_ones_bounds(global int *out) {
  int i = get_global_id(0);
  constant char *words[3] = {"one", "three", "x"};
  out[i] = rows[i][1] + words[i][1];
  out[i] += rows[i][i == 0 ? 2 : 0];  // out-of-bounds: pair[2]
  out[i] += words[i][2];  // out-of-bounds: read
}

// run: 16, 8, ints(16)
kernel void async_copy_from_the_groups_first_id(global int *data) {
  local int tile[8];
  size_t first = get_global_id(0) - get_local_id(0);
  event_t done = async_work_group_copy(tile, data + first + first / 8, 8, 0);  // out-of-bounds: data[16]
  wait_group_events(1, &done);
}

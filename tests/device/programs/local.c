// What one rank does alone: kernels, packing, queries, contexts and mistakes.
#include <math.h>
#include <mpi-ext.h>

#include "gpu.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Returns whether the operation is defined for the type. `shift` spoils the alignment.
static int check_reduction(Buffer left, Buffer right, MPI_Datatype type, MPI_Op op, Kind in_kind,
                           int shift) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(type, &lower, &extent);
  const int count = (int)((left.bytes - shift) / extent);
  const Buffer expected = copy_of(right, kHost);
  const Buffer in = copy_of(left, in_kind);
  const Buffer inout = copy_of(right, kDevice);
  const int code = MPI_Reduce_local(left.data + shift, expected.data + shift, count, type, op);
  CHECK_EQ(MPI_Reduce_local(in.data + shift, inout.data + shift, count, type, op) == 0, code == 0);
  CHECK(are_equal(inout, expected));
  free_buffer(expected);
  free_buffer(in);
  free_buffer(inout);
  return code == MPI_SUCCESS;
}

static void integers_reduce_as_on_the_host(void) {
  const MPI_Op ops[] = {MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_LAND,   MPI_LOR,
                        MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
  const MPI_Datatype types[] = {MPI_INT8_T,  MPI_UINT8_T,  MPI_INT16_T,  MPI_UINT16_T,
                                MPI_INT32_T, MPI_UINT32_T, MPI_INT64_T,  MPI_UINT64_T,
                                MPI_BYTE,    MPI_2INT,     MPI_SHORT_INT};
  const Buffer left = patterned(kHost, 2400, 1);
  const Buffer right = patterned(kHost, left.bytes, 2);
  memset(left.data, 0, 64);
  memset(right.data + 32, 0, 64);
  int defined = 0;
  for (size_t op = 0; op < COUNT_OF(ops); ++op) {
    for (size_t type = 0; type < COUNT_OF(types); ++type)
      defined += check_reduction(left, right, types[type], ops[op], kDevice, 0);
  }
  CHECK_EQ(defined, 8 * 10 + 3 + 2 * 2);
  for (int kind = 0; kind < kKinds; ++kind)
    CHECK(check_reduction(left, right, MPI_LONG, MPI_SUM, kind, 3));
  free_buffer(left);
  free_buffer(right);
}

// Sums and products get only the first few, since the bits of a NaN that they give may differ.
static void floats_reduce_as_on_the_host(MPI_Op op, size_t used) {
  const double values[] = {0.0, -0.0, 1.5, -2.25, 0.1, 1e-40, 3e10, INFINITY, -INFINITY, NAN, -NAN};
  enum { kPairs = COUNT_OF(values) * COUNT_OF(values) + 1 };
  double doubles[2][kPairs];
  float floats[2][kPairs];
  for (size_t i = 0; i < kPairs; ++i) {
    floats[0][i] = (float)(doubles[0][i] = values[i % used]);
    floats[1][i] = (float)(doubles[1][i] = values[i / used % used]);
  }
  const Buffer wide[] = {{kHost, (char*)doubles[0], sizeof *doubles},
                         {kHost, (char*)doubles[1], sizeof *doubles}};
  const Buffer narrow[] = {{kHost, (char*)floats[0], sizeof *floats},
                           {kHost, (char*)floats[1], sizeof *floats}};
  CHECK(check_reduction(wide[0], wide[1], MPI_DOUBLE, op, kDevice, 0));
  CHECK(check_reduction(narrow[0], narrow[1], MPI_FLOAT, op, kDevice, 0));
  CHECK_EQ(check_reduction(wide[0], wide[1], MPI_C_DOUBLE_COMPLEX, op, kDevice, 0),
           op == MPI_SUM || op == MPI_PROD);
}

static void more_elements_than_threads_are_reduced(void) {
  const Buffer left = patterned(kHost, 1100000, 1);
  const Buffer right = patterned(kHost, left.bytes, 2);
  CHECK(check_reduction(left, right, MPI_UINT8_T, MPI_SUM, kDevice, 0));
  free_buffer(left);
  free_buffer(right);
}

static void pack_and_unpack(Buffer from, Buffer packed, Buffer to) {
  MPI_Datatype gapped = gapped_type(3);
  int position = 0;
  CHECK_EQ(MPI_Pack(from.data, 10, gapped, packed.data, 240, &position, MPI_COMM_SELF), 0);
  MPI_Aint external = position;
  CHECK_EQ(MPI_Pack_external("external32", from.data, 30, MPI_INT, packed.data, 240, &external), 0);
  external = 0;
  CHECK_EQ(MPI_Unpack_external("external32", packed.data, 240, &external, to.data, 10, gapped), 0);
  CHECK_EQ(MPI_Unpack(packed.data, 240, &position, to.data + 160, 5, gapped, MPI_COMM_SELF), 0);
  MPI_Type_free(&gapped);
}

static void both_sides_of_packing_may_be_anywhere(void) {
  const Buffer source = patterned(kHost, 240, 1);
  const Buffer expected_packed = patterned(kHost, 240, 2);
  const Buffer expected = patterned(kHost, 240, 3);
  pack_and_unpack(source, expected_packed, expected);
  for (int mix = 0; mix < kKinds * kKinds; ++mix) {
    const Buffer from = copy_of(source, mix % kKinds);
    const Buffer packed = patterned(mix / kKinds, 240, 2);
    const Buffer to = patterned(mix % kKinds, 240, 3);
    pack_and_unpack(from, packed, to);
    CHECK(are_equal(packed, expected_packed) && are_equal(to, expected));
    free_buffer(from);
    free_buffer(packed);
    free_buffer(to);
  }
  free_buffer(source);
  free_buffer(expected_packed);
  free_buffer(expected);
}

static int pack_three(const char* first, const char* second, const char* third, char* packed) {
  MPI_Datatype type;
  int position = 0;
  MPI_Type_create_hindexed_block(
      3, 4, (MPI_Aint[]){(MPI_Aint)first, (MPI_Aint)second, (MPI_Aint)third}, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  const int code = MPI_Pack(MPI_BOTTOM, 1, type, packed, 12, &position, MPI_COMM_SELF);
  MPI_Type_free(&type);
  return code;
}

static void a_type_may_join_allocations_but_not_kinds(void) {
  const Buffer one = patterned(kDevice, 12, 1);
  const Buffer other = patterned(kDevice, 12, 1);
  const Buffer heap = new_buffer(kHost, 12);
  char packed[12];
  CHECK_EQ(pack_three(one.data, other.data + 4, one.data + 8, packed), MPI_SUCCESS);
  CHECK(has_pattern(packed, 12, 1));
  CHECK_ERROR(pack_three(heap.data, one.data, packed, heap.data), MPI_ERR_BUFFER,
              "inbuf lies partly");
  CHECK_ERROR(MPI_Send(one.data, 1 << 30, MPI_INT, 0, 0, MPI_COMM_SELF), MPI_ERR_BUFFER,
              "buf lies partly in a GPU's memory");
  free_buffer(one);
  free_buffer(other);
  free_buffer(heap);
}

// If there is a second GPU, the two buffers are on different ones.
static void the_current_context_stays(void) {
  MPI_Datatype gapped = gapped_type(3);
  const Buffer from = patterned(kDevice, 160, 1);
  use_gpu(1);
  const Buffer to = patterned(kDevice, 160, 1);
  enter_gpu();
  CHECK_EQ(MPI_Reduce_local(from.data, to.data, 40, MPI_INT, MPI_BXOR), MPI_SUCCESS);
  CHECK_EQ(MPI_Allgather(from.data, 10, gapped, to.data, 10, gapped, MPI_COMM_SELF), MPI_SUCCESS);
  CHECK(current_context() == gpu_context);
  leave_gpu();
  char expected[160];
  fill_pattern(expected, sizeof expected, 1);
  for (size_t gap = 12; gap < sizeof expected; gap += 16) memset(expected + gap, 0, 4);
  CHECK(are_equal(to, (Buffer){kHost, expected, sizeof expected}));
  free_buffer(to);
  use_gpu(0);
  free_buffer(from);
  MPI_Type_free(&gapped);
}

static void check_kinds(const char* asked, const char* expected) {
  MPI_Info info;
  MPI_Session session;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_memory_alloc_kinds", asked);
  MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Info_free(&info);
  MPI_Session_get_info(session, &info);
  char kinds[100];
  int length = sizeof kinds;
  int found = 0;
  MPI_Info_get_string(info, "mpi_memory_alloc_kinds", &length, kinds, &found);
  CHECK(found && strcmp(kinds, expected) == 0);
  MPI_Info_free(&info);
  MPI_Session_finalize(&session);
}

static void queries_answer_yes_for_cuda_alone(void) {
  int answer = -1;
  CHECK_EQ(MPIX_Query_cuda_support(), 1);
  CHECK(MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &answer) == MPI_SUCCESS && answer == 1);
  CHECK(MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &answer) == MPI_SUCCESS && answer == 0);
  CHECK_ERROR(MPIX_GPU_query_support(9, &answer), MPI_ERR_ARG, "gpu_type is 9");
  check_kinds("rocm,cuda:device", "cuda:device,mpi,system,cuda");
}

int main(int argc, char** argv) {
  // compute-sanitizer may have loaded it.
  const int had_driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != NULL;
  MPI_Init(&argc, &argv);
  return_errors();
  MPIX_Query_cuda_support();
  check_kinds("rocm", had_driver ? "mpi,system,cuda" : "mpi,system");
  CHECK_EQ(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != NULL, had_driver);
  load_driver();
  queries_answer_yes_for_cuda_alone();
  integers_reduce_as_on_the_host();
  floats_reduce_as_on_the_host(MPI_SUM, 7);
  floats_reduce_as_on_the_host(MPI_PROD, 7);
  floats_reduce_as_on_the_host(MPI_MIN, 11);
  floats_reduce_as_on_the_host(MPI_MAX, 11);
  more_elements_than_threads_are_reduced();
  a_type_may_join_allocations_but_not_kinds();
  the_current_context_stays();
  CUDA(cuDevicePrimaryCtxReset_v2, (int), 0);
  use_gpu(0);
  both_sides_of_packing_may_be_anywhere();
  return MPI_Finalize();
}

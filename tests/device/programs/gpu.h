// Buffers of each kind, through whichever libcuda.so.1 is found: NVIDIA's or the stand-in. It is
// opened after MPI_Init, as the CUDA runtime does. No context is current while MPI is called.
#pragma once

#include <dlfcn.h>

#include "check.h"

typedef enum { kHost, kDevice, kManaged, kKinds, kPooled = kKinds } Kind;

typedef struct {
  Kind kind;
  char* data;
  size_t bytes;
} Buffer;

static void* driver;
static void* gpu_context;

static inline void* driver_call(const char* name) {
  void* call = dlsym(driver, name);
  if (call == NULL) check_failed(__FILE__, __LINE__, name, "is not in the driver");
  return call;
}
#define CUDA(name, types, ...) CHECK_EQ(((int(*) types)driver_call(#name))(__VA_ARGS__), 0)

static inline void use_gpu(int ordinal) {
  int count = 0;
  int gpu = 0;
  CUDA(cuDeviceGetCount, (int*), &count);
  CUDA(cuDeviceGet, (int*, int), &gpu, ordinal % count);
  CUDA(cuDevicePrimaryCtxRetain, (void**, int), &gpu_context, gpu);
}

static inline void load_driver(void) {
  driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == NULL) check_failed(__FILE__, __LINE__, "no driver:", dlerror());
  CUDA(cuInit, (unsigned), 0);
  use_gpu(0);
}

static inline void* current_context(void) {
  void* context = NULL;
  CUDA(cuCtxGetCurrent, (void**), &context);
  return context;
}

static inline void enter_gpu(void) {
  CHECK(current_context() == NULL);
  CUDA(cuCtxPushCurrent_v2, (void*), gpu_context);
}

static inline void leave_gpu(void) {
  void* context = NULL;
  CUDA(cuCtxSynchronize, (void), );
  CUDA(cuCtxPopCurrent_v2, (void**), &context);
}

static inline void copy_any(void* to, const void* from, size_t bytes) {
  enter_gpu();
  CUDA(cuMemcpy, (void*, const void*, size_t), to, from, bytes);
  leave_gpu();
}

static inline Buffer new_buffer(Kind kind, size_t bytes) {
  Buffer buffer = {kind, NULL, bytes};
  enter_gpu();
  if (kind == kHost) buffer.data = malloc(bytes);
  if (kind == kDevice) CUDA(cuMemAlloc_v2, (char**, size_t), &buffer.data, bytes);
  if (kind == kManaged) CUDA(cuMemAllocManaged, (char**, size_t, unsigned), &buffer.data, bytes, 1);
  if (kind == kPooled) CUDA(cuMemAllocAsync, (char**, size_t, void*), &buffer.data, bytes, NULL);
  leave_gpu();
  return buffer;
}

static inline void free_buffer(Buffer buffer) {
  enter_gpu();
  if (buffer.kind == kHost) {
    free(buffer.data);
  } else {
    CUDA(cuMemFree_v2, (void*), buffer.data);
  }
  leave_gpu();
}

static inline Buffer copy_of(Buffer original, Kind kind) {
  const Buffer copy = new_buffer(kind, original.bytes);
  copy_any(copy.data, original.data, copy.bytes);
  return copy;
}

static inline Buffer patterned(Kind kind, size_t bytes, int seed) {
  const Buffer host = new_buffer(kHost, bytes);
  fill_pattern(host.data, bytes, seed);
  const Buffer buffer = copy_of(host, kind);
  free_buffer(host);
  return buffer;
}

static inline int are_equal(Buffer buffer, Buffer on_host) {
  const Buffer copy = copy_of(buffer, kHost);
  const int same = memcmp(copy.data, on_host.data, buffer.bytes) == 0;
  free_buffer(copy);
  return same;
}

static inline int holds_pattern(Buffer buffer, int seed) {
  const Buffer copy = copy_of(buffer, kHost);
  const int same = has_pattern(copy.data, copy.bytes, seed);
  free_buffer(copy);
  return same;
}

// So many ints, and then a gap of a third as many.
static inline MPI_Datatype gapped_type(int ints) {
  MPI_Datatype run;
  MPI_Datatype type;
  MPI_Type_contiguous(ints, MPI_INT, &run);
  MPI_Type_create_resized(run, 0, (MPI_Aint)sizeof(int) * (ints + ints / 3), &type);
  MPI_Type_commit(&type);
  MPI_Type_free(&run);
  return type;
}

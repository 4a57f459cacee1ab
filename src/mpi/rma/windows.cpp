// Making and freeing windows, and the memory in them.
#include <cstring>

#include "mpi/objects/info_object.h"
#include "mpi/rma/win_object.h"
#include "mpi/rma/window_hints.h"

namespace weft::mpi {
namespace {

using rma::Flavor;

// `baseptr` is declared as void*, but points to a pointer of any type.
void give_pointer(void* baseptr, const void* pointer) {
  std::memcpy(baseptr, &pointer, sizeof pointer);
}

void check_exposed_memory(const void* base, MPI_Aint size) {
  checked_count(size, "size", ErrorClass::kSize);
  if (base == nullptr && size > 0) {
    fail(ErrorClass::kBase, "base is a null pointer, but size is {}", size);
  }
}

datatype::Space* space_of_exposed(void* base, MPI_Aint size) {
  return datatype::space_of(located(rma::Buffer::bytes(base, size), "base"));
}

int make_window_body(const char* call, Flavor flavor, void* base, MPI_Aint size, MPI_Aint disp_unit,
                     MPI_Info info, MPI_Comm comm, void* baseptr, MPI_Win* win) {
  return guarded(call, comm, [&](CommObject& parent) {
    result(win, "win") = MPI_WIN_NULL;
    check_intracomm(parent);
    checked_count(size, "size", ErrorClass::kSize);
    if (disp_unit <= 0) fail(ErrorClass::kDisp, "disp_unit is {}, but must be positive", disp_unit);
    const Hints given = checked_hints(info);
    rma::WindowSpec spec{flavor, base, size, disp_unit};
    const std::string* single = given.find(kSingleAtomicsKey);
    spec.single_atomics = single != nullptr && *single == "true";
    if (rma::allocates(flavor)) {
      if (baseptr == nullptr) fail_on_null("baseptr");
      spec.alignment = checked_alignment(given);
      const std::string* apart = given.find(kNoncontigKey);
      spec.may_be_apart = apart != nullptr && *apart == "true";
    } else {
      check_exposed_memory(base, size);
      spec.space = space_of_exposed(base, size);
    }

    auto& window = create<WinObject>(parent, spec);
    take_first_hints(window, given);
    if (rma::allocates(flavor)) give_pointer(baseptr, window.memory().own_base());
    *win = window.handle();
  });
}

template <typename Unit>
int shared_query_body(const char* call, MPI_Win win, int rank, MPI_Aint* size, Unit* disp_unit,
                      void* baseptr) {
  return guarded(call, win, [&](WinObject& window) {
    const rma::Memory& memory = window.memory();
    MPI_Aint& size_out = result(size, "size");
    Unit& unit_out = result(disp_unit, "disp_unit");
    if (baseptr == nullptr) fail_on_null("baseptr");
    if (memory.flavor() == Flavor::kDynamic) {
      fail(ErrorClass::kRmaFlavor, "win is dynamic, and so has no memory to ask about");
    }
    if (rank == MPI_PROC_NULL) {
      for (rank = 0; rank < window.size() && memory.target(rank).size_bytes == 0;) ++rank;
      rank %= window.size();
    }
    const std::int64_t unit = memory.target(checked_target(window, rank)).disp_unit;
    if (unit != static_cast<Unit>(unit)) {
      fail(ErrorClass::kValueTooLarge,
           "the disp_unit of rank {} is {}, which does not fit an int\nUse MPI_Win_shared_query_c.",
           rank, unit);
    }
    size_out = memory.address_here(rank) ? memory.target(rank).size_bytes : 0;
    unit_out = static_cast<Unit>(unit);
    give_pointer(baseptr, memory.address_here(rank).value_or(nullptr));
  });
}

}  // namespace

extern "C" int PMPI_Win_create(void* base, MPI_Aint size, int disp_unit, MPI_Info info,
                               MPI_Comm comm, MPI_Win* win) {
  return make_window_body("MPI_Win_create", Flavor::kCreate, base, size, disp_unit, info, comm,
                          nullptr, win);
}

extern "C" int PMPI_Win_create_c(void* base, MPI_Aint size, MPI_Aint disp_unit, MPI_Info info,
                                 MPI_Comm comm, MPI_Win* win) {
  return make_window_body("MPI_Win_create_c", Flavor::kCreate, base, size, disp_unit, info, comm,
                          nullptr, win);
}

extern "C" int PMPI_Win_allocate(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                                 void* baseptr, MPI_Win* win) {
  return make_window_body("MPI_Win_allocate", Flavor::kAllocate, nullptr, size, disp_unit, info,
                          comm, baseptr, win);
}

extern "C" int PMPI_Win_allocate_c(MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm,
                                   void* baseptr, MPI_Win* win) {
  return make_window_body("MPI_Win_allocate_c", Flavor::kAllocate, nullptr, size, disp_unit, info,
                          comm, baseptr, win);
}

extern "C" int PMPI_Win_allocate_shared(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                                        void* baseptr, MPI_Win* win) {
  return make_window_body("MPI_Win_allocate_shared", Flavor::kShared, nullptr, size, disp_unit,
                          info, comm, baseptr, win);
}

extern "C" int PMPI_Win_allocate_shared_c(MPI_Aint size, MPI_Aint disp_unit, MPI_Info info,
                                          MPI_Comm comm, void* baseptr, MPI_Win* win) {
  return make_window_body("MPI_Win_allocate_shared_c", Flavor::kShared, nullptr, size, disp_unit,
                          info, comm, baseptr, win);
}

extern "C" int PMPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win* win) {
  return make_window_body("MPI_Win_create_dynamic", Flavor::kDynamic, nullptr, 0, 1, info, comm,
                          nullptr, win);
}

#pragma weak MPI_Win_shared_query = PMPI_Win_shared_query
extern "C" int PMPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint* size, int* disp_unit,
                                     void* baseptr) {
  return shared_query_body("MPI_Win_shared_query", win, rank, size, disp_unit, baseptr);
}

#pragma weak MPI_Win_shared_query_c = PMPI_Win_shared_query_c
extern "C" int PMPI_Win_shared_query_c(MPI_Win win, int rank, MPI_Aint* size, MPI_Aint* disp_unit,
                                       void* baseptr) {
  return shared_query_body("MPI_Win_shared_query_c", win, rank, size, disp_unit, baseptr);
}

extern "C" int PMPI_Win_attach(MPI_Win win, void* base, MPI_Aint size) {
  return guarded("MPI_Win_attach", win, [&](WinObject& window) {
    rma::Regions& regions = window.memory().regions();
    check_exposed_memory(base, size);
    if (datatype::Space* space = space_of_exposed(base, size)) window.memory().admit(*space);
    regions.attach(base, size);
  });
}

extern "C" int PMPI_Win_detach(MPI_Win win, const void* base) {
  return guarded("MPI_Win_detach", win,
                 [&](WinObject& window) { window.memory().regions().detach(base); });
}

extern "C" int PMPI_Win_free(MPI_Win* win) {
  if (win == nullptr) return guarded("MPI_Win_free", [] { fail_on_null("win"); });
  return guarded("MPI_Win_free", *win, [&](WinObject& window) {
    window.check_closable();
    window.attributes.clear(*win);
    window.close();
    free_handle(window);
    *win = MPI_WIN_NULL;
  });
}

#pragma weak MPI_Alloc_mem = PMPI_Alloc_mem
extern "C" int PMPI_Alloc_mem(MPI_Aint size, MPI_Info info, void* baseptr) {
  return guarded("MPI_Alloc_mem", [&] {
    checked_count(size, "size", ErrorClass::kSize);
    if (baseptr == nullptr) fail_on_null("baseptr");
    const std::int64_t alignment = checked_alignment(checked_hints(info));
    give_pointer(baseptr, rma_resources().heap.allocate(size, alignment));
  });
}

#pragma weak MPI_Free_mem = PMPI_Free_mem
extern "C" int PMPI_Free_mem(void* base) {
  return guarded("MPI_Free_mem", [&] {
    // Other libraries give null for 0 bytes, so programs free it.
    if (base == nullptr || rma_resources().heap.free(base)) return;
    fail(ErrorClass::kBase, "base is {}, which is not from MPI_Alloc_mem, or was freed already",
         base);
  });
}

}  // namespace weft::mpi

// Cartesian topologies.
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "mpi/call.h"
#include "mpi/comm/checks.h"
#include "mpi/topo/topologies.h"
#include "world/comms.h"
#include "world/topology/factors.h"

namespace weft::mpi {
namespace {

using world::Grid;

Grid checked_grid(const CommObject& parent, int ndims, const int* dims, const int* periods) {
  check_intracomm(parent);
  checked_array(dims, checked_count(ndims, "ndims", ErrorClass::kDims), "dims");
  checked_array(periods, ndims, "periods");
  std::vector<Grid::Axis> axes;
  std::int64_t size = 1;
  for (int axis = 0; axis < ndims; ++axis) {
    if (dims[axis] <= 0) {
      fail(ErrorClass::kDims, "dims[{}] is {}, but must be positive", axis, dims[axis]);
    }
    size *= dims[axis];
    if (size > parent.size()) {
      fail(ErrorClass::kDims, "dims[0] to dims[{}] make a grid of {} ranks, but {} has {}", axis,
           size, parent.title(), parent.size());
    }
    axes.push_back({dims[axis], periods[axis] != 0});
  }
  return Grid(std::move(axes));
}

// An array of `maxdims` that gets one value for each axis.
std::span<int> checked_axis_array(const Grid& grid, int maxdims, int* array, const char* argument) {
  if (maxdims < grid.dimensions()) {
    fail(ErrorClass::kArg, "maxdims is {}, but the grid has {} dimensions", maxdims,
         grid.dimensions());
  }
  return checked_array(array, grid.dimensions(), argument);
}

void give_coordinates(const Grid& grid, int rank, int maxdims, int* coords) {
  const std::span<int> out = checked_axis_array(grid, maxdims, coords, "coords");
  for (int axis = 0; axis < grid.dimensions(); ++axis) out[axis] = grid.coordinate(rank, axis);
}

int rank_or_proc_null(int rank) { return rank == world::kNoNeighbour ? MPI_PROC_NULL : rank; }

}  // namespace

extern "C" int PMPI_Dims_create(int nnodes, int ndims, int dims[]) {
  return guarded("MPI_Dims_create", [&] {
    if (nnodes <= 0) fail(ErrorClass::kArg, "nnodes is {}, but must be positive", nnodes);
    const std::span<int> extents =
        checked_array(dims, checked_count(ndims, "ndims", ErrorClass::kDims), "dims");
    int rest = nnodes;
    int open = 0;
    for (int axis = 0; axis < ndims; ++axis) {
      const int extent = extents[axis];
      if (extent < 0)
        fail(ErrorClass::kDims, "dims[{}] is {}, but must not be negative", axis, extent);
      if (extent > 0 && rest % extent != 0) {
        fail(ErrorClass::kDims, "nnodes is {}, which the product of the given dims does not divide",
             nnodes);
      }
      extent == 0 ? ++open : rest /= extent;
    }
    if (open == 0) {
      if (rest == 1) return;
      fail(ErrorClass::kDims, "nnodes is {}, but dims has no zero and a product of {}", nnodes,
           nnodes / rest);
    }
    const std::vector<int> factors = world::balanced_factors(rest, open);
    auto next = factors.begin();
    for (int& extent : extents) {
      if (extent == 0) extent = *next++;
    }
  });
}

extern "C" int PMPI_Cart_create(MPI_Comm comm_old, int ndims, const int dims[], const int periods[],
                                int /*reorder*/, MPI_Comm* comm_cart) {
  return guarded("MPI_Cart_create", comm_old, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(comm_cart, "comm_cart");
    Grid grid = checked_grid(parent, ndims, dims, periods);
    CommObject* child = make_child_of_first(parent, grid.size());
    if (child == nullptr) return;
    child->topology = std::make_shared<world::Topology>(std::move(grid), child->rank());
    out = child->handle();
  });
}

#pragma weak MPI_Cart_map = PMPI_Cart_map
extern "C" int PMPI_Cart_map(MPI_Comm comm, int ndims, const int dims[], const int periods[],
                             int* newrank) {
  return guarded("MPI_Cart_map", comm, [&](CommObject& parent) {
    result(newrank, "newrank") =
        mapped_rank(parent, checked_grid(parent, ndims, dims, periods).size());
  });
}

extern "C" int PMPI_Cart_sub(MPI_Comm comm, const int remain_dims[], MPI_Comm* newcomm) {
  return guarded("MPI_Cart_sub", comm, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(newcomm);
    const auto& grid = checked_shape<Grid>(parent);
    const auto keep = checked_array(remain_dims, grid.dimensions(), "remain_dims");
    const group::GroupRef members =
        group::including(*parent.local_group(), grid.ranks_of_slice(keep, parent.rank()));
    CommObject& child = make_child(parent, *world::create(parent, members));
    child.topology = std::make_shared<world::Topology>(grid.slice(keep), child.rank());
    out = child.handle();
  });
}

#pragma weak MPI_Cartdim_get = PMPI_Cartdim_get
extern "C" int PMPI_Cartdim_get(MPI_Comm comm, int* ndims) {
  return guarded("MPI_Cartdim_get", comm, [&](CommObject& object) {
    result(ndims, "ndims") = checked_shape<Grid>(object).dimensions();
  });
}

#pragma weak MPI_Cart_get = PMPI_Cart_get
extern "C" int PMPI_Cart_get(MPI_Comm comm, int maxdims, int dims[], int periods[], int coords[]) {
  return guarded("MPI_Cart_get", comm, [&](CommObject& object) {
    const auto& grid = checked_shape<Grid>(object);
    checked_axis_array(grid, maxdims, dims, "dims");
    checked_axis_array(grid, maxdims, periods, "periods");
    give_coordinates(grid, object.rank(), maxdims, coords);
    for (int axis = 0; axis < grid.dimensions(); ++axis) {
      dims[axis] = grid.axes()[axis].extent;
      periods[axis] = grid.axes()[axis].periodic ? 1 : 0;
    }
  });
}

#pragma weak MPI_Cart_coords = PMPI_Cart_coords
extern "C" int PMPI_Cart_coords(MPI_Comm comm, int rank, int maxdims, int coords[]) {
  return guarded("MPI_Cart_coords", comm, [&](CommObject& object) {
    const auto& grid = checked_shape<Grid>(object);
    give_coordinates(grid, checked_peer(object, rank, "rank"), maxdims, coords);
  });
}

#pragma weak MPI_Cart_rank = PMPI_Cart_rank
extern "C" int PMPI_Cart_rank(MPI_Comm comm, const int coords[], int* rank) {
  return guarded("MPI_Cart_rank", comm, [&](CommObject& object) {
    const auto& grid = checked_shape<Grid>(object);
    checked_array(coords, grid.dimensions(), "coords");
    int found = 0;
    for (int axis = 0; axis < grid.dimensions(); ++axis) {
      found = grid.shifted(found, axis, coords[axis]);
      if (found == world::kNoNeighbour) {
        fail(ErrorClass::kArg,
             "coords[{}] is {}, but that dimension goes from 0 to {} and is not periodic", axis,
             coords[axis], grid.axes()[axis].extent - 1);
      }
    }
    result(rank, "rank") = found;
  });
}

#pragma weak MPI_Cart_shift = PMPI_Cart_shift
extern "C" int PMPI_Cart_shift(MPI_Comm comm, int direction, int disp, int* rank_source,
                               int* rank_dest) {
  return guarded("MPI_Cart_shift", comm, [&](CommObject& object) {
    const auto& grid = checked_shape<Grid>(object);
    if (direction < 0 || direction >= grid.dimensions()) {
      fail(ErrorClass::kArg, "direction is {}, but the grid has {} dimensions", direction,
           grid.dimensions());
    }
    const std::int64_t steps = disp;
    result(rank_source, "rank_source") =
        rank_or_proc_null(grid.shifted(object.rank(), direction, -steps));
    result(rank_dest, "rank_dest") =
        rank_or_proc_null(grid.shifted(object.rank(), direction, steps));
  });
}

}  // namespace weft::mpi

// Partitioned communication.
#include "p2p/partitioned.h"

#include <atomic>
#include <memory>
#include <optional>

#include "mpi/call.h"
#include "mpi/external/operation_kind.h"
#include "mpi/objects/info_object.h"
#include "mpi/objects/request_object.h"
#include "mpi/p2p/checks.h"
#include "mpi/status.h"

namespace weft::mpi {
namespace {

class PartitionedOperation : public Operation {
 public:
  [[nodiscard]] bool persistent() const final { return true; }
  void check_free_while_active() final {
    fail(ErrorClass::kRequest,
         "a partitioned request cannot be freed while it is active\nComplete it with MPI_Wait "
         "first.");
  }

  void check_partition(int partition, const char* argument) const {
    if (partition >= 0 && partition < partitions_) return;
    fail(ErrorClass::kArg, "{} is {}, but the request has {} partitions", argument, partition,
         partitions_);
  }

 protected:
  explicit PartitionedOperation(int partitions) : partitions_(partitions) {}

 private:
  int partitions_;
};

constinit std::atomic<std::uint64_t> partitioned_sends_made{0};

class SendOfPartitions final : public PartitionedOperation {
 public:
  static constexpr const char* kMaker = "MPI_Psend_init";

  SendOfPartitions(const CommObject& comm, std::optional<p2p::Address> to,
                   datatype::ConstBuffer data, int partitions)
      : PartitionedOperation(partitions),
        send_(comm, to, data, partitions,
              partitioned_sends_made.fetch_add(1, std::memory_order_relaxed)) {}

  void start() override { send_.start(); }
  void mark_ready(int partition) { send_.mark_ready(partition); }
  bool done() override { return send_.done(); }
  void report(MPI_Status& /*status*/) override { send_.throw_if_failed(); }
  [[nodiscard]] const char* what() const override {
    return send_.lacks_partition() ? "a call of MPI_Pready" : "a receiver of partitions";
  }

 private:
  p2p::PartitionedSend send_;
};

class ReceiveOfPartitions final : public PartitionedOperation {
 public:
  static constexpr const char* kMaker = "MPI_Precv_init";

  ReceiveOfPartitions(const CommObject& comm, p2p::Address from, datatype::Buffer room,
                      int partitions)
      : PartitionedOperation(partitions) {
    if (from.rank != MPI_PROC_NULL) receive_.emplace(comm, from, room, partitions);
  }

  void start() override {
    if (receive_) receive_->start();
  }
  bool has_arrived(int partition) { return !receive_ || receive_->has_arrived(partition); }
  bool done() override { return !receive_ || receive_->done(); }
  [[nodiscard]] const char* what() const override { return "partitions"; }
  void report(MPI_Status& status) override {
    if (!receive_) return set_no_proc_status(&status);
    set_status(&status, receive_->status());
    receive_->throw_if_failed();
  }

 private:
  std::optional<p2p::PartitionedReceive> receive_;
};

// The number of items in the whole buffer.
std::int64_t checked_total(int partitions, std::int64_t count) {
  std::int64_t total = 0;
  if (__builtin_mul_overflow(checked_count(partitions, "partitions", ErrorClass::kArg),
                             checked_count(count), &total)) {
    fail(ErrorClass::kCount, "count is {}, and {} partitions of that exceed any memory", count,
         partitions);
  }
  return total;
}

// `body` gets the request's operation and whether it is active. Errors go to its communicator.
template <typename Kind, typename Body>
int with_partitioned(const char* call, MPI_Request handle, Body body) {
  const RequestObject* request = requests.find(abi::id_of(handle));
  const CommObject* comm = request != nullptr ? request->comm.get() : nullptr;
  try {
    Kind& operation = checked_operation<Kind>(handle, Kind::kMaker);
    body(operation, checked_request(handle).active);
    return MPI_SUCCESS;
  } catch (...) {
    return raise(call, comm, current_failure());
  }
}

template <typename Body>
int with_started_send(const char* call, MPI_Request handle, Body body) {
  return with_partitioned<SendOfPartitions>(call, handle, [&](SendOfPartitions& send, bool active) {
    if (!active) fail(ErrorClass::kRequest, "request is not active\nCall MPI_Start on it first.");
    body(send);
  });
}

}  // namespace

extern "C" int PMPI_Psend_init(const void* buf, int partitions, MPI_Count count,
                               MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                               MPI_Info info, MPI_Request* request) {
  return guarded("MPI_Psend_init", comm, [&](CommObject& object) {
    const datatype::ConstBuffer data =
        checked_buffer(buf, checked_total(partitions, count), datatype);
    std::optional<p2p::Address> to = checked_destination(object, dest, tag);
    if (dest == MPI_PROC_NULL) to.reset();
    checked_hints(info);
    MPI_Request& out = result(request, "request");
    out = make_request(&object, std::make_unique<SendOfPartitions>(object, to, data, partitions));
  });
}

extern "C" int PMPI_Precv_init(void* buf, int partitions, MPI_Count count, MPI_Datatype datatype,
                               int source, int tag, MPI_Comm comm, MPI_Info info,
                               MPI_Request* request) {
  return guarded("MPI_Precv_init", comm, [&](CommObject& object) {
    const datatype::Buffer room = checked_buffer(buf, checked_total(partitions, count), datatype);
    if (source == MPI_ANY_SOURCE) {
      fail(ErrorClass::kRank,
           "source is MPI_ANY_SOURCE, but a partitioned receive takes no wildcard");
    }
    if (tag == MPI_ANY_TAG) {
      fail(ErrorClass::kTag, "tag is MPI_ANY_TAG, but a partitioned receive takes no wildcard");
    }
    const p2p::Address from = checked_origin(object, source, tag);
    checked_hints(info);
    MPI_Request& out = result(request, "request");
    out = make_request(&object,
                       std::make_unique<ReceiveOfPartitions>(object, from, room, partitions));
  });
}

extern "C" int PMPI_Pready(int partition, MPI_Request request) {
  return with_started_send("MPI_Pready", request, [&](SendOfPartitions& send) {
    send.check_partition(partition, "partition");
    send.mark_ready(partition);
  });
}

extern "C" int PMPI_Pready_range(int partition_low, int partition_high, MPI_Request request) {
  return with_started_send("MPI_Pready_range", request, [&](SendOfPartitions& send) {
    send.check_partition(partition_low, "partition_low");
    send.check_partition(partition_high, "partition_high");
    if (partition_low > partition_high) {
      fail(ErrorClass::kArg, "partition_low is {}, but partition_high is only {}", partition_low,
           partition_high);
    }
    for (int partition = partition_low; partition <= partition_high; ++partition)
      send.mark_ready(partition);
  });
}

extern "C" int PMPI_Pready_list(int length, const int array_of_partitions[], MPI_Request request) {
  return with_started_send("MPI_Pready_list", request, [&](SendOfPartitions& send) {
    const std::span partitions =
        checked_array(array_of_partitions, checked_count(length, "length", ErrorClass::kArg),
                      "array_of_partitions");
    for (const int partition : partitions)
      send.check_partition(partition, "an entry of array_of_partitions");
    for (const int partition : partitions) send.mark_ready(partition);
  });
}

extern "C" int PMPI_Parrived(MPI_Request request, int partition, int* flag) {
  if (request == MPI_REQUEST_NULL)
    return guarded("MPI_Parrived", [&] { result(flag, "flag") = 1; });
  return with_partitioned<ReceiveOfPartitions>("MPI_Parrived", request,
                                               [&](ReceiveOfPartitions& receive, bool active) {
                                                 receive.check_partition(partition, "partition");
                                                 result(flag, "flag") = 1;
                                                 if (!active || receive.has_arrived(partition))
                                                   return;
                                                 engine().poll_politely(true);
                                                 *flag = receive.has_arrived(partition) ? 1 : 0;
                                               });
}

}  // namespace weft::mpi

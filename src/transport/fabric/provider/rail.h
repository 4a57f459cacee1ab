// A reliable-datagram endpoint on one device, with all that libfabric needs around it.
// Used by one thread at a time.
#pragma once

#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "transport/fabric/provider/library.h"

namespace weft::transport::fabric {

class Rail {
 public:
  Rail(Owned<fi_info> info, int job_size);

  [[nodiscard]] const fi_info& info() const { return *info_; }
  [[nodiscard]] const std::string& network() const { return network_; }
  [[nodiscard]] fid_ep* endpoint() const { return endpoint_.get(); }
  [[nodiscard]] fid_cq* completions() const { return completions_.get(); }
  [[nodiscard]] bool has_mr_mode(int mode) const {
    return (info_->domain_attr->mr_mode & mode) != 0;
  }

  [[nodiscard]] std::string address() const;
  fi_addr_t insert(const std::string& address);

  // Null if the provider refuses, as it does past the limit on locked memory.
  Owned<fid_mr> try_register(const std::byte* start, std::int64_t size_bytes, std::uint64_t access);

  // Becomes readable when there is work, once `may_block` has said yes. -1 if the provider has
  // none.
  [[nodiscard]] int wait_file() const { return wait_file_; }
  bool may_block();

  // Ends all that is under way. Registrations may be closed afterwards.
  void stop() { endpoint_.reset(); }

 private:
  void open_completions();

  Owned<fi_info> info_;
  std::string network_;
  Owned<fid_fabric> fabric_;
  Owned<fid_domain> domain_;
  Owned<fid_av> addresses_;
  Owned<fid_cq> completions_;
  Owned<fid_ep> endpoint_;
  int wait_file_ = -1;
  std::uint64_t last_key_;
};

}  // namespace weft::transport::fabric

#include "transport/fabric/provider/rail.h"

#include <rdma/fi_cm.h>

#include <utility>

#include "base/error.h"
#include "base/secret.h"
#include "transport/fabric/provider/choice.h"

namespace weft::transport::fabric {
namespace {

// More than can be under way at once.
constexpr std::size_t kCompletions = 1024;

}  // namespace

Rail::Rail(Owned<fi_info> info, int job_size)
    : info_(std::move(info)), network_(network_of(*info_)), last_key_(random_number()) {
  const Library& library = Library::open();
  const std::string action = format("open {} with the provider {}", info_->domain_attr->name,
                                    info_->fabric_attr->prov_name);
  const auto make = [&]<typename Object>(Owned<Object>& owner, auto open) {
    Object* object = nullptr;
    library.check(open(&object), action);
    owner.reset(object);
  };
  make(fabric_, [&](auto out) { return library.fabric(info_->fabric_attr, out, nullptr); });
  make(domain_, [&](auto out) { return fi_domain(fabric_.get(), info_.get(), out, nullptr); });
  fi_av_attr table{.type = info_->domain_attr->av_type,
                   .count = static_cast<std::size_t>(job_size)};
  make(addresses_, [&](auto out) { return fi_av_open(domain_.get(), &table, out, nullptr); });
  open_completions();
  make(endpoint_, [&](auto out) { return fi_endpoint(domain_.get(), info_.get(), out, nullptr); });
  library.check(fi_ep_bind(endpoint(), &addresses_->fid, 0), action);
  library.check(fi_ep_bind(endpoint(), &completions_->fid, FI_TRANSMIT | FI_RECV), action);
  library.check(fi_enable(endpoint()), action);
}

void Rail::open_completions() {
  fi_cq_attr queue{.size = kCompletions, .format = FI_CQ_FORMAT_MSG, .wait_obj = FI_WAIT_FD};
  fid_cq* opened = nullptr;
  if (has_working_wait_file(*info_) && fi_cq_open(domain_.get(), &queue, &opened, nullptr) == 0) {
    if (fi_control(&opened->fid, FI_GETWAIT, &wait_file_) != 0) wait_file_ = -1;
  } else {
    queue.wait_obj = FI_WAIT_NONE;
    Library::open().check(fi_cq_open(domain_.get(), &queue, &opened, nullptr),
                          "open a completion queue");
  }
  completions_.reset(opened);
}

std::string Rail::address() const {
  std::string bytes(256, '\0');
  std::size_t length = bytes.size();
  Library::open().check(fi_getname(&endpoint_->fid, bytes.data(), &length),
                        "get the fabric's address");
  bytes.resize(length);
  return bytes;
}

fi_addr_t Rail::insert(const std::string& address) {
  fi_addr_t entry = FI_ADDR_NOTAVAIL;
  const int inserted = fi_av_insert(addresses_.get(), address.data(), 1, &entry, 0, nullptr);
  Library::open().check(inserted == 0 ? -FI_EADDRNOTAVAIL : inserted,
                        "use a peer's fabric address");
  return entry;
}

Owned<fid_mr> Rail::try_register(const std::byte* start, std::int64_t size_bytes,
                                 std::uint64_t access) {
  // Keys start at random, so that a stranger who reaches the endpoint cannot name one.
  const std::size_t key_bytes = info_->domain_attr->mr_key_size;
  const std::uint64_t mask = key_bytes < 8 ? (std::uint64_t{1} << 8 * key_bytes) - 1 : INT64_MAX;
  const std::uint64_t key = has_mr_mode(FI_MR_PROV_KEY) ? 0 : ++last_key_ & mask;
  fid_mr* made = nullptr;
  if (fi_mr_reg(domain_.get(), start, size_bytes, access, 0, key, 0, &made, nullptr) != 0)
    return {};
  Owned<fid_mr> registration(made);
  if (has_mr_mode(FI_MR_ENDPOINT) &&
      (fi_mr_bind(made, &endpoint_->fid, 0) != 0 || fi_mr_enable(made) != 0)) {
    return {};
  }
  return registration;
}

bool Rail::may_block() {
  fid* queue = &completions_->fid;
  return wait_file_ < 0 || fi_trywait(fabric_.get(), &queue, 1) != -FI_EAGAIN;
}

}  // namespace weft::transport::fabric

// libfabric, opened by soname. Only these few of its calls are symbols; the others are inline.
#pragma once

#include <rdma/fabric.h>

#include <cfenv>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::transport::fabric {

struct Library {
  // Throws if it is missing or too old.
  static const Library& open();
  // For a migratable rank that has closed all it had of libfabric. If any of these descriptors is
  // still open, they are all closed, and the next `open` loads it afresh.
  static void unload_if_holding(std::vector<int> files);

  // Throws "cannot <action>: <cause>" if `result` is one of libfabric's errors.
  void check(std::int64_t result, std::string_view action) const;

  std::uint32_t api_version;
  decltype(&fi_getinfo) getinfo;
  decltype(&fi_dupinfo) dupinfo;
  decltype(&fi_freeinfo) freeinfo;
  decltype(&fi_fabric) fabric;
  decltype(&fi_strerror) strerror;
  void* handle;

 private:
  static Library& loaded();
};

// This process's descriptors of RDMA devices.
std::vector<int> open_rdma_files();

// While one lives, libfabric may be loaded and endpoints opened. Providers take their options only
// from the environment, so it holds those that turn their caches and hooks off. The program gets
// its environment and its floating-point traps back afterwards.
class Startup {
 public:
  Startup(int job_size, const std::string& job_uuid);
  Startup(const Startup&) = delete;
  Startup& operator=(const Startup&) = delete;
  ~Startup();

  // For a process that will start the fabric again, when other threads may be reading them.
  void keep_variables() { before_.clear(); }

 private:
  void impose(const char* name, const std::string& value);
  void suggest(const char* name, const std::string& value);

  std::vector<std::pair<const char*, std::optional<std::string>>> before_;
  std::fenv_t arithmetic_{};
};

struct Closer {
  void operator()(fi_info* info) const { Library::open().freeinfo(info); }
  template <typename Object>
  void operator()(Object* object) const {
    fi_close(&object->fid);
  }
};
template <typename Object>
using Owned = std::unique_ptr<Object, Closer>;

}  // namespace weft::transport::fabric

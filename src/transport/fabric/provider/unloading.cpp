// Taking libfabric out of a process that is about to be saved.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "machine/system_files.h"
#include "transport/fabric/provider/library.h"

namespace weft::transport::fabric {

std::vector<int> open_rdma_files() {
  std::vector<int> files;
  for (const std::string& number : machine::names_in("/proc/self/fd")) {
    const std::string name = machine::link_target("/proc/self/fd/" + number);
    if (name.starts_with("/dev/infiniband/") || name.starts_with("anon_inode:[infiniband")) {
      files.push_back(whole_number(number).value_or(-1));
    }
  }
  return files;
}

// librdmacm never closes the devices that it has opened, and the verbs provider never looks for
// others. So both have to go, and their descriptors after them.
void Library::unload_if_holding(std::vector<int> files) {
  const std::vector<int> still_open = open_rdma_files();
  std::erase_if(
      files, [&](int file) { return std::count(still_open.begin(), still_open.end(), file) == 0; });
  if (files.empty()) return;
  dlclose(std::exchange(loaded().handle, nullptr));
  if (void* in_use = dlopen("librdmacm.so.1", RTLD_NOW | RTLD_NOLOAD)) {
    dlclose(in_use);
    return;  // the program has it too; CRIU will name the descriptor
  }
  for (const int file : files) close(file);
}

}  // namespace weft::transport::fabric

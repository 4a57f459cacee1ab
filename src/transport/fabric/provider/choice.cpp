#include "transport/fabric/provider/choice.h"

#include <netinet/in.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "control/net/card.h"
#include "machine/system_files.h"
#include "transport/fabric/packet.h"

namespace weft::transport::fabric {
namespace {

namespace net = control::net;

// Of "verbs;ofi_rxm", "verbs".
std::string_view core_of(const fi_info& info) {
  const std::string_view name = info.fabric_attr->prov_name;
  return name.substr(0, name.find(';'));
}

bool runs_on_sockets(const fi_info& info) {
  return is_one_of(core_of(info), "tcp net sockets udp");
}

Owned<fi_info> ask_providers(const std::string& provider, std::uint64_t more_caps) {
  const Library& library = Library::open();
  const Owned<fi_info> hints(library.dupinfo(nullptr));
  if (!hints) throw std::bad_alloc();
  hints->caps = FI_MSG | FI_RMA | FI_LOCAL_COMM | FI_REMOTE_COMM | more_caps;
  hints->mode = FI_CONTEXT | FI_CONTEXT2;
  hints->ep_attr->type = FI_EP_RDM;
  hints->ep_attr->max_msg_size = kPacketBytes;
  hints->domain_attr->threading = FI_THREAD_DOMAIN;
  hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
  hints->domain_attr->mr_mode =
      FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
  if (!provider.empty()) hints->fabric_attr->prov_name = strdup(provider.c_str());
  fi_info* found = nullptr;
  library.getinfo(library.api_version, nullptr, nullptr, 0, hints.get(), &found);
  return Owned<fi_info>(found);
}

// libfabric lists its providers best first. Of those on sockets only tcp is still looked after.
const fi_info* first_suitable(const fi_info* offers, const Settings& settings) {
  const fi_info* on_sockets = nullptr;
  for (const fi_info* info = offers; info != nullptr; info = info->next) {
    // libfabric 2 also offers plain tcp on no interface, which gives peers no address.
    if (runs_on_sockets(*info) && info->src_addr == nullptr) continue;
    if (!settings.fabric_provider.empty()) return info;
    if (!runs_on_sockets(*info) && core_of(*info) != "psm3") return info;
    if (on_sockets == nullptr && core_of(*info) == "tcp") on_sockets = info;
  }
  return settings.transports == Transports::kFabric ? on_sockets : nullptr;
}

// Providers that connect by IP have an entry for each address.
const net::Interface* interface_of(const fi_info& info,
                                   const std::vector<net::Interface>& interfaces) {
  const bool has_ip = info.addr_format == FI_SOCKADDR_IN || info.addr_format == FI_SOCKADDR_IN6 ||
                      info.addr_format == FI_SOCKADDR;
  if (!has_ip || info.src_addr == nullptr) return nullptr;
  const std::optional<net::Ip> ip = net::Ip::of(static_cast<sockaddr*>(info.src_addr));
  const auto found = std::find_if(interfaces.begin(), interfaces.end(),
                                  [&](const net::Interface& one) { return one.ip == ip; });
  return found == interfaces.end() ? nullptr : &*found;
}

int port_of(const net::Interface& interface) {
  const std::string text = machine::read_file("/sys/class/net/" + interface.name + "/dev_port");
  return static_cast<int>(machine::leading_number(text).value_or(0)) + 1;
}

// verbs gives one name to all RoCE ports and default InfiniBand subnets, so their addresses decide.
std::string network_name(const fi_info& info, const net::Interface* interface) {
  return interface == nullptr ? info.fabric_attr->name : subnet_of(*interface);
}

std::vector<Outlet> outlets_of(const fi_info& first, const Settings& settings, bool spans_hosts) {
  // WEFT_INTERFACES is about sockets; WEFT_FABRIC_DEVICES chooses among devices.
  const std::vector<net::Interface> interfaces =
      runs_on_sockets(first) ? net::Card::own(settings, 0).interfaces : net::outward_interfaces();
  std::vector<Outlet> outlets;
  for (const fi_info* info = &first; info != nullptr; info = info->next) {
    if (std::strcmp(info->fabric_attr->prov_name, first.fabric_attr->prov_name) != 0) continue;
    const bool has_nic = info->nic != nullptr && info->nic->device_attr != nullptr &&
                         info->nic->device_attr->name != nullptr;
    const net::Interface* interface = interface_of(*info, interfaces);
    Outlet outlet{has_nic ? info->nic->device_attr->name : info->domain_attr->name,
                  interface == nullptr ? 0 : port_of(*interface),
                  network_name(*info, interface),
                  {},
                  interface == nullptr ? 0 : interface->speed_mbits,
                  info};
    if (runs_on_sockets(*info)) {
      const bool stays_here = !spans_hosts || interfaces.empty();
      if (stays_here ? outlet.device != "lo" : outlet.port == 0) continue;
    }
    const auto same = std::find_if(outlets.begin(), outlets.end(), [&](const Outlet& other) {
      return other.device == outlet.device &&
             (other.port == outlet.port || other.port == 0 || outlet.port == 0);
    });
    outlet.near_cpus = machine::cpus_near_device(outlet.device);
    if (same == outlets.end()) {
      outlets.push_back(std::move(outlet));
    } else if (same->port == 0 && outlet.port != 0) {
      *same = std::move(outlet);
    }
  }
  return outlets;
}

bool is_wanted(const Outlet& outlet, std::string_view wanted) {
  const std::vector<std::string_view> names = words_of(wanted, "^, ");
  const bool is_listed = std::any_of(names.begin(), names.end(), [&](std::string_view name) {
    return name == outlet.device ||
           name == format("{}:{}", outlet.device, std::max(outlet.port, 1));
  });
  return wanted.empty() || is_listed != wanted.starts_with('^');
}

}  // namespace

std::string subnet_of(const net::Interface& interface) {
  net::Ip subnet = interface.ip;
  for (int bit = interface.prefix_bits; bit < 8 * std::ssize(subnet.bytes); ++bit) {
    subnet.bytes[bit / 8] = static_cast<char>(subnet.bytes[bit / 8] & ~(0x80 >> bit % 8));
  }
  return format("{}/{}", subnet.text(), interface.prefix_bits);
}

std::string network_of(const fi_info& info) {
  return network_name(info, interface_of(info, net::outward_interfaces()));
}

bool has_working_wait_file(const fi_info& info) {
  return is_one_of(core_of(info), "tcp net verbs");
}

bool completes_writes_early(const fi_info& info) { return core_of(info) == "verbs"; }

std::vector<Outlet> choose_outlets(std::vector<Outlet> outlets, std::string_view wanted,
                                   const machine::CpuList& own_cpus) {
  std::erase_if(outlets, [&](const Outlet& outlet) { return !is_wanted(outlet, wanted); });
  const auto nearness = [&](const Outlet& outlet) {
    return std::count_if(own_cpus.begin(), own_cpus.end(), [&](int cpu) {
      return std::binary_search(outlet.near_cpus.begin(), outlet.near_cpus.end(), cpu);
    });
  };
  std::stable_sort(outlets.begin(), outlets.end(), [&](const Outlet& one, const Outlet& other) {
    return nearness(one) > nearness(other);
  });
  std::vector<Outlet> chosen;
  for (Outlet& outlet : outlets) {
    const bool is_outdone = std::any_of(chosen.begin(), chosen.end(), [&](const Outlet& other) {
      return other.network == outlet.network && nearness(other) > nearness(outlet);
    });
    if (!is_outdone && chosen.size() < kMaxRails) chosen.push_back(std::move(outlet));
  }
  std::stable_sort(chosen.begin(), chosen.end(), [](const Outlet& one, const Outlet& other) {
    return one.speed_mbits > other.speed_mbits;
  });
  return chosen;
}

std::vector<Owned<fi_info>> choose_rails(const Settings& settings, bool spans_hosts) {
  const Owned<fi_info> offers = ask_providers(settings.fabric_provider, 0);
  const fi_info* first = first_suitable(offers.get(), settings);
  if (first == nullptr) {
    fail(ErrorClass::kOther,
         "libfabric has no provider{} with reliable messages and RDMA here\n"
         "`fi_info -t FI_EP_RDM -c FI_RMA` lists those that it has.",
         settings.fabric_provider.empty() ? ""
                                          : format(" \"{}\"", printable(settings.fabric_provider)));
  }
  // Some providers have atomics only if they are asked for.
  const std::string provider = first->fabric_attr->prov_name;
  const Owned<fi_info> with_atomics = ask_providers(provider, FI_ATOMIC);
  if (with_atomics && with_atomics->fabric_attr->prov_name == provider) first = with_atomics.get();

  const std::vector<Outlet> outlets = outlets_of(*first, settings, spans_hosts);
  std::vector<Owned<fi_info>> rails;
  for (const Outlet& outlet :
       choose_outlets(outlets, settings.fabric_devices, machine::allowed_cpus())) {
    rails.emplace_back(Library::open().dupinfo(outlet.info));
    if (!rails.back()) throw std::bad_alloc();
  }
  if (!rails.empty()) return rails;
  std::string names;
  for (const Outlet& outlet : outlets) {
    names += format(" {}:{}", outlet.device, std::max(outlet.port, 1));
  }
  fail(ErrorClass::kOther,
       "WEFT_FABRIC_DEVICES is \"{}\", which leaves the provider {} no device\nIt has{}.",
       printable(settings.fabric_devices), first->fabric_attr->prov_name,
       names.empty() ? " none" : names);
}

}  // namespace weft::transport::fabric

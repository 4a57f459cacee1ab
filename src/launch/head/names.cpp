#include "launch/head/names.h"

#include "base/error.h"
#include "base/text.h"
#include "control/services.h"

namespace weft::launch {

control::Answer Names::answer(const control::NameQuestion& question) {
  using Action = control::NameQuestion::Action;
  const std::string& name = question.service;
  const auto found = services_.find(name);
  if (question.action == Action::kPublish) {
    if (std::max(name.size(), question.port.size()) > control::kMaxTextBytes) {
      return {false,
              format("a service or port name may have at most {} bytes", control::kMaxTextBytes)};
    }
    if (found != services_.end())
      return {false, format("the service \"{}\" is published already", printable(name))};
    services_[name] = {question.port, control::try_hold_service(name)};
    return {true};
  }
  if (found == services_.end()) return {false, control::not_published_text(name)};
  if (question.action == Action::kLookUp) return {true, found->second.port};
  if (found->second.port != question.port) {
    return {false, format("the service \"{}\" is published with another port", printable(name))};
  }
  services_.erase(found);
  return {true};
}

void Names::add_waits(std::vector<pollfd>& waits) const {
  for (const auto& [name, service] : services_) {
    if (service.listener) waits.push_back({service.listener->descriptor(), POLLIN});
  }
}

void Names::serve() const {
  for (const auto& [name, service] : services_) {
    if (!service.listener) continue;
    while (const control::Channel caller = service.listener->try_accept()) {
      static_cast<void>(caller.send(control::Answer{true, service.port}));  // it may have gone
    }
  }
}

}  // namespace weft::launch

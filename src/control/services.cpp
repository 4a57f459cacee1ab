#include "control/services.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "base/format.h"
#include "base/text.h"
#include "control/rendezvous.h"

namespace weft::control {
namespace {

std::string subject_of(std::string_view service) {
  return format("service{}.{}", kProtocol, to_hex(Secret().sign(service).view().substr(0, 16)));
}

}  // namespace

std::optional<Listener> try_hold_service(std::string_view service) {
  if (!find_listeners(subject_of(service)).empty()) return std::nullopt;
  return listen_as(subject_of(service));
}

std::optional<std::string> find_service(std::string_view service) {
  constexpr int kPatienceMs = 5000;
  const std::vector<Found> holders = find_listeners(subject_of(service));
  if (holders.empty()) return std::nullopt;
  const Channel& holder = holders.front().channel;
  pollfd readable{holder.descriptor(), POLLIN};
  if (TEMP_FAILURE_RETRY(poll(&readable, 1, kPatienceMs)) <= 0) return std::nullopt;
  const Received received = holder.receive();
  const auto* answer = received.message ? std::get_if<Answer>(&*received.message) : nullptr;
  if (answer == nullptr) return std::nullopt;
  return answer->text;
}

std::string not_published_text(std::string_view service) {
  return format("no port is published for the service \"{}\"", printable(service));
}

}  // namespace weft::control

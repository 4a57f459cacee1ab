#include "control/channel.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <climits>
#include <cstring>

#include "base/error.h"

namespace weft::control {
namespace {

constexpr std::size_t kMaxFiles = 3;
constexpr std::size_t kMaxPacketBytes = 8192;
// The packet of a message that is in the last of its files.
constexpr std::string_view kSeeFile = "see file";

struct alignas(cmsghdr) FileSpace {
  char bytes[CMSG_SPACE(kMaxFiles * sizeof(int))];
};

Descriptor control_socket(int flags) {
  return Descriptor::checked(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0),
                             "open a control socket");
}

std::vector<Descriptor> files_in(const msghdr& header) {
  std::vector<Descriptor> files;
  const cmsghdr* part = CMSG_FIRSTHDR(&header);
  if (part == nullptr || part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS) {
    return files;
  }
  for (std::size_t index = 0; CMSG_LEN((index + 1) * sizeof(int)) <= part->cmsg_len; ++index) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(part) + index * sizeof number, sizeof number);
    files.push_back(Descriptor::checked(number, "receive a descriptor"));
  }
  return files;
}

std::optional<Message> message_in(const Descriptor& file) {
  struct stat facts {};
  if (fstat(file.get(), &facts) != 0 || facts.st_size > std::int64_t{kMaxMessageBytes}) return {};
  std::string bytes(facts.st_size, '\0');
  if (pread(file.get(), bytes.data(), bytes.size(), 0) != facts.st_size) return {};
  return decode(bytes);
}

}  // namespace

std::string Contact::to_text() const { return format("{}:{}", socket_name, rank); }

std::optional<Contact> Contact::from_text(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == 0 || colon >= sizeof(sockaddr_un::sun_path)) return std::nullopt;
  Contact contact{std::string(text.substr(0, colon))};
  const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), contact.rank);
  if (error != std::errc() || end != text.end() || contact.rank < 0) return std::nullopt;
  return contact;
}

AbstractAddress::AbstractAddress(std::string_view name)
    : size_(offsetof(sockaddr_un, sun_path) + 1 + name.size()) {
  WEFT_ASSERT(name.size() < sizeof address_.sun_path);
  name.copy(address_.sun_path + 1, name.size());
}

Channel Channel::connect(std::string_view socket_name) {
  Descriptor socket = control_socket(0);
  const AbstractAddress address(socket_name);
  if (TEMP_FAILURE_RETRY(::connect(socket.get(), address.get(), address.size())) != 0) return {};
  return Channel(std::move(socket));
}

ucred Channel::peer() const {
  ucred credentials{};
  socklen_t size = sizeof credentials;
  if (getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) {
    fail_system("identify the peer of a control socket");
  }
  return credentials;
}

bool Channel::send(const Message& message, std::span<const int> files) const {
  WEFT_ASSERT(files.size() < kMaxFiles);
  const std::string bytes = encode(message);
  if (bytes.size() <= kMaxPacketBytes) return send_packet(bytes, files);
  if (bytes.size() > kMaxMessageBytes) {
    errno = E2BIG;
    return false;
  }
  const Descriptor file(memfd_create("weft-message", MFD_CLOEXEC));
  if (!file || !write_all(file.get(), bytes)) return false;
  std::vector<int> all(files.begin(), files.end());
  all.push_back(file.get());
  return send_packet(kSeeFile, all);
}

bool Channel::send_packet(std::string_view bytes, std::span<const int> files) const {
  iovec body{const_cast<char*>(bytes.data()), bytes.size()};
  msghdr header{.msg_iov = &body, .msg_iovlen = 1};
  FileSpace space{};
  if (!files.empty()) {
    header.msg_control = &space;
    header.msg_controllen = CMSG_SPACE(files.size_bytes());
    cmsghdr* part = CMSG_FIRSTHDR(&header);
    part->cmsg_len = CMSG_LEN(files.size_bytes());
    part->cmsg_level = SOL_SOCKET;
    part->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(part), files.data(), files.size_bytes());
  }
  return TEMP_FAILURE_RETRY(sendmsg(socket_.get(), &header, MSG_NOSIGNAL)) >= 0;
}

Received Channel::receive() const {
  char bytes[kMaxPacketBytes];
  iovec body{bytes, sizeof bytes};
  FileSpace space{};
  msghdr header{
      .msg_iov = &body, .msg_iovlen = 1, .msg_control = &space, .msg_controllen = sizeof space};
  ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket_.get(), &header, MSG_CMSG_CLOEXEC));
  // A peer that closes with a message unread causes this once, ahead of all that it has sent.
  if (size < 0 && errno == ECONNRESET)
    size = TEMP_FAILURE_RETRY(recvmsg(socket_.get(), &header, MSG_CMSG_CLOEXEC));
  Received received;
  if (size < 0) {
    received.ended = errno != EAGAIN;
    return received;
  }
  received.files = files_in(header);
  const std::string_view packet(bytes, size);
  if (packet == kSeeFile && !received.files.empty()) {
    received.message = message_in(received.files.back());
    received.files.pop_back();
  } else if ((header.msg_flags & MSG_TRUNC) == 0) {
    received.message = decode(packet);
  }
  received.ended = !received.message;
  return received;
}

Listener::Listener(std::string name)
    : name_(std::move(name)), socket_(control_socket(SOCK_NONBLOCK)) {}

Listener::Listener() : Listener(format("weft-job-{:016x}", random_number())) {
  if (!try_listen()) fail_system("listen on the control socket");
}

std::optional<Listener> Listener::try_claim(std::string name) {
  Listener listener(std::move(name));
  if (!listener.try_listen()) return std::nullopt;
  return listener;
}

bool Listener::try_listen() const {
  const AbstractAddress address(name_);
  return bind(socket_.get(), address.get(), address.size()) == 0 &&
         listen(socket_.get(), INT_MAX) == 0;
}

Channel Listener::try_accept() const {
  // So that another user's flood cannot keep the caller from its other work.
  constexpr int kMostDropped = 64;
  for (int dropped = 0; dropped < kMostDropped; ++dropped) {
    const int number = accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (number < 0 && (errno == EAGAIN || errno == ECONNABORTED)) return {};
    Channel channel(Descriptor::checked(number, "accept a rank's connection"));
    const uid_t user = channel.peer().uid;
    if (user == geteuid() || user == 0) return channel;
  }
  return {};
}

}  // namespace weft::control

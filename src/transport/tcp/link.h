// Frames to one process in one lane: in order over one stream, and lent ones over several where
// several interfaces lead there.
#pragma once

#include <vector>

#include "transport/remote.h"
#include "transport/tcp/stream.h"

namespace weft::transport::tcp {

class Link final : public RemoteLink {
 public:
  // Spliced pages cannot be recalled, so it `may_splice` only if a lost peer ends the job.
  Link(Stream& main, bool may_splice) : rails_{&main}, may_splice_(may_splice) {}

  bool try_send(std::uint8_t kind, Label label, const datatype::ConstBuffer& data,
                std::int64_t offset, std::int64_t length) override {
    return main().try_append(kind, label, data, offset, length);
  }
  bool try_send_long(std::uint8_t kind, Label label, const std::byte* data,
                     std::int64_t length) override {
    return main().try_write_long(kind, label, data, length);
  }
  void push() override { main().push(); }
  std::int64_t try_lend(std::uint8_t kind, Label label, const std::byte* data,
                        std::int64_t length) override;
  [[nodiscard]] bool peer_has_ended() const override { return main().has_ended(); }

  void add_rail(Stream& rail) { rails_.push_back(&rail); }

 private:
  [[nodiscard]] Stream& main() const { return *rails_[0]; }

  std::vector<Stream*> rails_;
  bool may_splice_;
  std::size_t turn_ = 0;
  bool has_asked_for_rails_ = false;
};

}  // namespace weft::transport::tcp

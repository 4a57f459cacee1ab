// One rank's partial result in a reduction.
#pragma once

#include "coll/messages/operands.h"
#include "coll/team.h"

namespace weft::coll {

// What a rank has combined so far. It starts as the input, which is never copied or written to.
// Each stretch that it takes in lies within the one before.
class Partial {
 public:
  // The team is strict.
  Partial(const Team& team, const Operands& operands)
      : team_(team), operands_(operands), values_(operands.in), out_(operands.out) {}

  [[nodiscard]] Stretch whole() const { return {0, operands_.size_bytes}; }
  [[nodiscard]] ConstBuffer values(Stretch stretch) const {
    return operands_.view(values_ + stretch.offset, stretch.length);
  }
  [[nodiscard]] Buffer result(Stretch stretch) const {
    return operands_.view(out_ + stretch.offset, stretch.length);
  }

  // Starts receiving another rank's values. Once they are there, call `combine`.
  void start_taking(int from, Stretch stretch) {
    if (out_ == nullptr) out_ = operands_.scratch(team_, operands_.size_bytes);
    if (values_ == out_ && spare_ == nullptr) spare_ = operands_.scratch(team_, stretch.length);
    theirs_ = values_ == out_ ? spare_ : out_ + stretch.offset;
    theirs_first_ = from < team_.rank();
    stretch_ = stretch;
    team_.start_receive(from, operands_.view(theirs_, stretch.length));
  }

  void combine() {
    const std::byte* mine = values_ + stretch_.offset;
    const datatype::Reducer& reducer = operands_.reducer;
    reducer(theirs_first_ ? theirs_ : mine, theirs_first_ ? mine : theirs_, out_ + stretch_.offset,
            stretch_.length / reducer.item_bytes);
    values_ = out_;
  }

  // For a rank that is to hold the result; only a lone one has anything left to do.
  void conclude() const {
    if (values_ != out_) operands_.copy(out_, values_, operands_.size_bytes);
  }

 private:
  const Team& team_;
  const Operands& operands_;
  const std::byte* values_;
  std::byte* out_;
  std::byte* spare_ = nullptr;
  std::byte* theirs_ = nullptr;
  bool theirs_first_ = false;
  Stretch stretch_{};
};

}  // namespace weft::coll

#include "datatype/datatype.h"

namespace weft::datatype {
namespace {

constexpr bool rows_follow_the_enum() {
  for (std::size_t i = 0; i < kBasicCount; ++i) {
    if (kBasics[i].basic != static_cast<Basic>(i)) return false;
  }
  return true;
}
static_assert(rows_follow_the_enum());

const Datatype* make_short_int() {
  LayoutBuilder members;
  members.append(predefined(Basic::kShort).layout());
  members.append(shifted(predefined(Basic::kInt).layout(), alignof(int)));
  const auto* type = new Datatype(std::move(members).finish(), {Basic::kShortInt, {}},
                                  {0, basic_extent(Basic::kShortInt), alignof(int), false});
  type->add_owner();
  return type;
}

}  // namespace

constinit PredefinedTable predefined_table{std::make_index_sequence<kBasicCount>()};

const Datatype& predefined_short_int() {
  static const Datatype* const type = make_short_int();
  return *type;
}

Datatype::Datatype(Layout layout, Signature signature, Bounds bounds)
    : size_bytes_(layout.size_bytes()),
      bounds_(bounds),
      array_layout_(endless(layout, bounds.extent)),
      layout_(std::move(layout)),
      signature_(std::move(signature)) {
  checked_sum(bounds.lower, bounds.extent);
  const Span span = layout_.span();
  true_lower_bound_ = span.low;
  true_extent_ = checked_difference(span.high, span.low);
  if (size_bytes_ == 0) {
    contiguous_count_ = kAnyCount;
  } else if (layout_.is_run()) {
    contiguous_count_ = bounds.extent == size_bytes_ ? kAnyCount : 1;
  }
}

Datatype::~Datatype() {
  const Datatype* twin = twin_.load(std::memory_order_acquire);
  if (twin != nullptr && twin->drop_owner()) delete twin;
}

const Datatype& Datatype::in(Space& space) const {
  if (space_ == &space) return *this;
  const Datatype* twin = twin_.load(std::memory_order_acquire);  // pairs with the exchange below
  if (twin != nullptr) return *twin;
  const Ref<Datatype> made = make_ref<Datatype>(layout_, signature_, bounds_);
  made->space_ = &space;
  made->contiguous_count_ = -1;
  if (!twin_.compare_exchange_strong(twin, made.get(), std::memory_order_acq_rel)) return *twin;
  made->add_owner();
  return *twin_.load(std::memory_order_relaxed);
}

Span Datatype::true_span(std::int64_t count) const {
  if (count == 0 || size_bytes_ == 0) return {};
  return Span{true_lower_bound_, true_lower_bound_ + true_extent_}.repeated(0, count, extent());
}

void Datatype::operator delete(Datatype* type, std::destroying_delete_t) {
  if (type->is_static_) return;
  type->~Datatype();
  ::operator delete(type);
}

}  // namespace weft::datatype

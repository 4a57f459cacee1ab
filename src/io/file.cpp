// Opening and closing a file, and the collective calls that change its state.
#include "io/file.h"

#include <unistd.h>

#include <climits>
#include <utility>

#include "world/comms.h"
#include "world/exchange.h"

namespace weft::io {
namespace {

std::string absolute(const std::string& path) {
  char folder[PATH_MAX];
  if (path.starts_with('/') || getcwd(folder, sizeof folder) == nullptr) return path;
  return format("{}/{}", std::string_view(folder), path);
}

}  // namespace

template <typename Work>
auto File::from_first(Work work) {
  struct {
    decltype(work()) result;
    bool failed;
  } news{};
  Failure failure;
  if (comm_.rank() == 0) attempt(failure, [&] { news.result = work(); });
  news.failed = failure.has_value();
  world::tell_members(comm_, world::bytes_of_one(news), 0);
  if (news.failed) agree(comm_, std::move(failure));
  return news.result;
}

File::File(group::Comm& parent, SharedState::Maker* share, const Opening& opening, Failure failure)
    : comm_(world::duplicate_for_object(parent, p2p::Fragility::kCollectives)),
      mode_(opening.mode),
      hosts_(opening.hosts),
      storage_(std::string(without_prefix(opening.name))) {
  agree(comm_, std::exchange(failure, {}), opening.mode_code);
  struct Found {
    Hints hints;
    std::int64_t position;
  };
  const Found found = from_first([&] {
    overriding_hints_ = hints_from_environment();
    Hints hints;
    hints.take(opening.hints, true);
    hints.take(overriding_hints_, true);
    storage_.open_first(mode_, hints.permissions, hints.striping);
    if (mode_.delete_on_close) path_to_delete_ = absolute(storage_.path());
    hints.file_system = storage_.file_system();
    if (const Striping real = storage_.striping(); real.unit_bytes > 0) hints.striping = real;
    return Found{hints, mode_.append ? storage_.size_bytes() : 0};
  });
  retune(found.hints);
  own_position_ = found.position;

  if (comm_.rank() != 0) {
    attempt(failure, [&] { storage_.open_after_first(mode_, found.hints.permissions); });
  }
  try {
    agree(comm_, std::move(failure));
  } catch (const Error&) {
    // Only then is the file surely new, and would be in the way of another try.
    if (comm_.rank() == 0 && mode_.create && mode_.exclusive) unlink(storage_.path().c_str());
    throw;
  }
  shared_ = share(comm_);
  from_first([&] { return shared_->move_to(found.position); });
}

void File::close() {
  settle();
  Failure failure;
  attempt(failure, [&] { storage_.close(); });
  shared_->close();  // no rank gets past this before all have closed the file
  shared_.reset();
  if (!path_to_delete_.empty()) {
    Failure not_deleted;
    attempt(not_deleted, [&] { remove_file(path_to_delete_); });
    const bool gone = !not_deleted || not_deleted->error_class() == ErrorClass::kNoSuchFile;
    if (!gone && !failure) failure = not_deleted;
  }
  agree(comm_, std::move(failure));
}

// In atomic mode, asking for the size counts as reading every byte.
std::int64_t File::size_bytes() const {
  std::int64_t bytes = 0;
  const auto ask = [&] { bytes = storage_.size_bytes(); };
  atomic_ ? shared_->atomically(Direction::kRead, ask) : ask();
  return bytes;
}

void File::settle() {
  for (const std::shared_ptr<JointAccess>& access : under_way_) access->wait();
  under_way_.clear();
}

Hints File::hints_with(const HintList& given) const {
  Hints hints = tuning_->hints;
  hints.take(given, false);
  hints.take(overriding_hints_, false);
  return hints;
}

void File::retune(const Hints& hints) {
  if (tuning_ && tuning_->hints == hints) return;
  auto next = std::make_shared<const Tuning>(hints, hosts_);
  const std::lock_guard guard(tuning_mutex_);
  tuning_ = std::move(next);
}

std::shared_ptr<const Tuning> File::current_tuning() const {
  const std::lock_guard guard(tuning_mutex_);
  return tuning_;
}

HintList File::hints() const {
  HintList list = current_tuning()->describe();
  list.emplace_back("filename", storage_.path());
  return list;
}

void File::set_hints(const HintList& given, Failure failure) {
  settle();
  agree(comm_, std::move(failure));
  retune(from_first([&] { return hints_with(given); }));
}

void File::set_view(NewView next, Failure failure) {
  settle();
  agree(comm_, std::move(failure),
        {"whether disp is MPI_DISPLACEMENT_CURRENT", next.at_shared_pointer});
  struct Change {
    Hints hints;
    std::int64_t displacement;
  };
  const Change change = from_first([&] {
    const std::int64_t displacement = next.at_shared_pointer ? byte_offset(shared_offset()) : 0;
    shared_->move_to(0);
    return Change{hints_with(next.hints), displacement};
  });
  retune(change.hints);
  view_ = std::move(next.view);
  if (next.at_shared_pointer) view_.move_to(change.displacement);
  representation_ = next.representation;
  own_position_ = 0;
}

void File::set_atomic(bool atomic) {
  settle();
  agree(comm_, {}, {"flag", atomic});
  atomic_ = atomic;
}

void File::resize(std::int64_t size_bytes, Failure failure) {
  change_size(&Storage::resize, size_bytes, std::move(failure));
}

void File::reserve(std::int64_t size_bytes, Failure failure) {
  change_size(&Storage::reserve, size_bytes, std::move(failure));
}

void File::change_size(void (Storage::*change)(std::int64_t), std::int64_t size_bytes,
                       Failure failure) {
  settle();
  attempt(failure, [&] {
    check_writable();
    check_not_sequential();
  });
  agree(comm_, std::move(failure), {"size", size_bytes});
  from_first([&] {
    (storage_.*change)(size_bytes);
    return true;
  });
}

void File::sync() {
  settle();
  Failure failure;
  attempt(failure, [&] { storage_.sync(); });
  agree(comm_, std::move(failure));
}

void File::seek_shared(std::int64_t offset, Whence whence, Failure failure) {
  attempt(failure, [&] { check_not_sequential(); });
  agree(comm_, std::move(failure), {"offset", offset});
  from_first(
      [&] { return shared_->move_to(sought_position(offset, whence, shared_->position())); });
}

void File::check_writable() const {
  if (mode_.writable) return;
  fail(ErrorClass::kReadOnly, "{} was opened with MPI_MODE_RDONLY", storage_.path());
}

void File::check_not_sequential() const {
  if (!mode_.sequential) return;
  fail(ErrorClass::kUnsupportedOperation,
       "{} was opened with MPI_MODE_SEQUENTIAL\n"
       "Such a file allows only the _shared and _ordered reads and writes.",
       storage_.path());
}

}  // namespace weft::io

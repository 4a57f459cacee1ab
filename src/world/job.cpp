#include "world/job.h"

#include "world/witness.h"

namespace weft::world {

Job::Job(bootstrap::Bootstrap& launcher)
    : segment_(launcher.take_shared_file(),
               transport::shm::Host::fixed_bytes(launcher.identity().size)),
      process_(segment_, launcher, Settings::from_environment()),
      witness_(std::make_unique<Witness>(process_)) {}

Job::~Job() = default;

}  // namespace weft::world

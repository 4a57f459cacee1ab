#include "bootstrap/bootstrap.h"

#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "base/error.h"
#include "bootstrap/crash_printer.h"
#include "bootstrap/foreign/foreign.h"
#include "bootstrap/launched.h"
#include "bootstrap/own_launcher.h"
#include "bootstrap/singleton.h"
#include "control/channel.h"
#include "control/services.h"

namespace weft::bootstrap {

using Action = control::NameQuestion::Action;

void Bootstrap::set_in_use(bool in_use) {
  note_use_for_own_launcher(in_use);
  report_use(in_use);
}

void Bootstrap::spawn(const control::SpawnRequest& request) {
  char directory[PATH_MAX];
  if (getcwd(directory, sizeof directory) == nullptr) directory[0] = '\0';
  ask_mpirun(control::SpawnQuestion{request, directory}, ErrorClass::kSpawn);
}

void Bootstrap::publish_name(std::string_view service, std::string_view port) {
  ask_mpirun(control::NameQuestion{Action::kPublish, std::string(service), std::string(port)},
             ErrorClass::kService);
}

void Bootstrap::unpublish_name(std::string_view service, std::string_view port) {
  ask_mpirun(control::NameQuestion{Action::kUnpublish, std::string(service), std::string(port)},
             ErrorClass::kService);
}

std::string Bootstrap::lookup_name(std::string_view service) {
  try {
    return ask_mpirun(control::NameQuestion{Action::kLookUp, std::string(service)},
                      ErrorClass::kName);
  } catch (const Error&) {
    if (std::optional<std::string> port = control::find_service(service)) return *port;
    throw;
  }
}

void Bootstrap::prepare_for_crash() { prepare_crash_printer(); }

void Bootstrap::report_crash(std::string_view packet) noexcept { print_crash(packet); }

std::string Bootstrap::ask_mpirun(const control::Message& question, ErrorClass refusal) {
  return ask_own_launcher(question, refusal);
}

std::unique_ptr<Bootstrap> connect() {
  // mpirun takes other launchers' variables from its ranks, so any that are here are the newer.
  if (std::unique_ptr<Bootstrap> foreign = try_join_foreign_job()) return foreign;
  const char* text = std::getenv(control::kContactVariable);
  if (text == nullptr || *text == '\0') {
    refuse_bare_srun();
    return make_singleton();
  }
  const std::optional<control::Contact> contact = control::Contact::from_text(text);
  if (!contact) {
    fail(ErrorClass::kOther,
         "{} is \"{}\", which mpirun did not write\nUnset it to run this program on its own.",
         control::kContactVariable, text);
  }
  std::unique_ptr<Bootstrap> launched = try_claim_rank(*contact);
  return launched ? std::move(launched) : make_singleton();
}

}  // namespace weft::bootstrap

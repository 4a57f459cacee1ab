#include "bootstrap/crash_printer.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "bootstrap/own_launcher.h"

namespace weft::bootstrap {
namespace {

constinit std::string* printer_path = nullptr;  // never freed

}  // namespace

void prepare_crash_printer() { printer_path = new std::string(mpirun_path()); }

void print_crash(std::string_view packet) noexcept {
  static char hex[2 * control::kMaxTextBytes + 1];
  char* end = hex;
  for (const unsigned char byte : packet.substr(0, control::kMaxTextBytes)) {
    for (const int digit : {byte / 16, byte % 16}) *end++ = "0123456789abcdef"[digit];
  }
  char* const arguments[] = {printer_path->data(), const_cast<char*>(control::kCrashWord), hex,
                             nullptr};
  char* const no_variables[] = {nullptr};
  pid_t printer = 0;
  // Without file actions, glibc's takes no lock and does not use the heap.
  if (posix_spawn(&printer, arguments[0], nullptr, nullptr, arguments, no_variables) == 0) {
    TEMP_FAILURE_RETRY(waitpid(printer, nullptr, 0));
  }
}

}  // namespace weft::bootstrap

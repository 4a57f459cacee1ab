#include "launch/tree/carrier.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "launch/failure.h"
#include "launch/process/pipe.h"

namespace weft::launch {
namespace {

constexpr std::size_t kKeptErrorBytes = 4096;
constexpr std::size_t kShownErrorLines = 8;
constexpr Milliseconds kCarrierGraceMs = 1000;

// For sh, csh and their kin alike.
std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("/._-+:@", letter) != nullptr;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' ? "'\\''" : letter == '!' ? "'\\!'" : std::string(1, letter);
  }
  return word + "'";
}

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::vector<std::string> login_command(const Starter& starter, const Host& host,
                                       const std::vector<std::string>& command) {
  if (host.is_local) return command;
  WEFT_ASSERT(!host.name.starts_with('-'));
  std::vector<std::string> words = starter.command;
  if (!host.user.empty()) words.insert(words.end(), {"-l", host.user});
  if (host.ssh_port != 0) words.insert(words.end(), {"-p", format("{}", host.ssh_port)});
  // The user's own -o comes earlier, and so wins. A master would outlive the job as its descendant.
  if (base_name(words[0]) == "ssh") {
    words.insert(words.end(), {"-T", "-o", "BatchMode=yes", "-o", "ControlMaster=no", "--"});
  }
  words.push_back(host.name);
  for (const std::string& word : command) words.push_back(shell_word(word));
  return words;
}

Carrier::Carrier(const std::vector<std::string>& command,
                 const std::vector<std::string>& environment, const sigset_t& signal_mask)
    : name_(base_name(command[0])) {
  const std::string action = format("run {}", name_);
  Pipe input = Pipe::open(action);
  Pipe output = Pipe::open(action);
  Pipe errors = Pipe::open(action);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input.reader.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output.writer.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors.writer.get(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &signal_mask);
  const int error = posix_spawnp(&process_, command[0].c_str(), &files, &attributes,
                                 pointers_to(command).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) fail(ErrorClass::kOther, "cannot run {}: {}", command[0], std::strerror(error));

  input_ = std::move(input.writer);
  output_ = std::move(output.reader);
  errors_ = std::move(errors.reader);
  fcntl(errors_.get(), F_SETFL, O_NONBLOCK);
}

void Carrier::read_errors() {
  char bytes[kPipeBytes];
  const ssize_t size = errors_ ? read(errors_.get(), bytes, sizeof bytes) : 0;
  if (size == 0) errors_.reset();
  if (size > 0) error_text_.append(bytes, size);
  if (error_text_.size() > kKeptErrorBytes)
    error_text_.erase(0, error_text_.size() - kKeptErrorBytes);
}

void Carrier::ended(int wait_status) {
  read_errors();
  wait_status_ = wait_status;
  process_ = 0;
  deadline_ = kNever;
}

void Carrier::dismiss(Milliseconds patience_ms) {
  if (process_ != 0 && next_signal_ == SIGTERM)
    deadline_ = std::min(deadline_, from_now(patience_ms));
}

void Carrier::serve() {
  if (now_ms() < deadline_) return;
  kill(-process_, std::exchange(next_signal_, SIGKILL));
  deadline_ = from_now(kCarrierGraceMs);
}

std::optional<int> Carrier::exit_status() const {
  if (!wait_status_ || !WIFEXITED(*wait_status_)) return std::nullopt;
  return WEXITSTATUS(*wait_status_);
}

std::string Carrier::last_words() const {
  std::vector<std::string_view> lines = words_of(error_text_, "\r\n");
  if (lines.empty()) {
    if (!wait_status_) return format("{} says nothing", name_);
    if (const auto status = exit_status())
      return format("{} exited with status {}", name_, *status);
    return format("{} was killed by {}", name_, signal_name(WTERMSIG(*wait_status_)));
  }
  std::string text(lines.back());
  lines.pop_back();
  if (!lines.empty()) text += format("\nBefore that, {} said:", name_);
  for (std::size_t line = lines.size() - std::min(lines.size(), kShownErrorLines);
       line < lines.size(); ++line) {
    text += format("\n  {}", lines[line]);
  }
  return text;
}

}  // namespace weft::launch

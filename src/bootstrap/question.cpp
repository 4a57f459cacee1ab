#include "bootstrap/question.h"

#include <cerrno>
#include <cstring>

namespace weft::bootstrap {

std::string ask(const control::Channel& agent, const control::Message& question,
                ErrorClass refusal) {
  if (!agent || !agent.send(question)) {
    fail(ErrorClass::kOther, "cannot reach mpirun: {}", std::strerror(errno));
  }
  const control::Received received = agent.receive();
  const auto* answer =
      received.message ? std::get_if<control::Answer>(&*received.message) : nullptr;
  if (answer == nullptr) fail(refusal, "mpirun ended before it answered");
  if (!answer->is_granted) fail(refusal, "{}", answer->text);
  return answer->text;
}

}  // namespace weft::bootstrap

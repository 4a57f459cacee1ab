#include "runtime/python.h"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>

#include "base/error.h"
#include "base/text.h"
#include "base/thread.h"
#include "diagnose/stack/capture.h"
#include "runtime/runtime.h"

// CPython's, from version 3.8 on. Each `void*` is a PyObject*.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct PyMethodDef {
  const char* name;
  void* (*function)(void* self, void* argument);
  int flags;
  const char* help;
};
[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] int Py_AddPendingCall(int (*function)(void*), void* argument);
[[gnu::weak]] void* Py_BuildValue(const char* format, ...);
[[gnu::weak]] void Py_DecRef(void* object);
[[gnu::weak]] void PyErr_Clear();
[[gnu::weak]] void* PyCFunction_NewEx(PyMethodDef* method, void* self, void* module);
[[gnu::weak]] void* PyRun_StringFlags(const char* code, int start, void* globals, void* locals,
                                      void* flags);
[[gnu::weak]] char* PyBytes_AsString(void* bytes);
}
// NOLINTEND(readability-identifier-naming)

namespace weft::runtime {
namespace {

constexpr int kPyOneArgument = 8;   // METH_O
constexpr int kPyStatements = 257;  // Py_file_input
// For the interpreter to run its other exit handlers and close its files, which may wait on MPI.
constexpr unsigned kShutdownPatienceSeconds = 5;

// sys.last_value also holds exceptions that were dealt with: by pytest or a console, whose
// tracebacks do not begin at the program's top; at the prompt; or by a program that embeds Python.
constexpr const char* kExitHandler = R"python(
import atexit, sys

def check():
    error, step = getattr(sys, "last_value", None), getattr(sys, "last_traceback", None)
    if error is None or step is None or hasattr(sys, "ps1"):
        return
    top = step.tb_frame
    if top.f_back or top.f_code.co_name not in ("<module>", "_run_module_as_main"):
        return
    while step.tb_next:
        step = step.tb_next
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except Exception:
            pass
    try:
        cause = str(error)[:500]
    except Exception:
        cause = ""
    file = step.tb_frame.f_code.co_filename.rpartition("/")[2]
    text = f": uncaught Python exception at {file}:{step.tb_lineno} ({type(error).__name__})"
    failed(f"{text}\n{cause}".rstrip().encode(errors="replace"))

atexit.register(check)
)python";

constinit pid_t python_process = 0;
// Written once by Python's main thread, and never freed.
constinit std::atomic<const std::string*> python_failure = nullptr;

// And not a program that embeds it.
bool is_within_interpreter() {
  diagnose::RawStack stack;
  diagnose::capture(stack);
  for (const std::uintptr_t address : stack.addresses()) {
    Dl_info facts{};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (dladdr(reinterpret_cast<void*>(address), &facts) != 0 && facts.dli_sname != nullptr &&
        is_one_of(facts.dli_sname, "Py_RunMain Py_BytesMain Py_Main")) {
      return true;
    }
  }
  return false;
}

void* note_python_failure(void* /*self*/, void* bytes) {
  const char* text = PyBytes_AsString(bytes);
  if (text == nullptr) return nullptr;
  try {
    if (getpid() == python_process && is_in_use() && is_within_interpreter()) {
      python_failure = new std::string(text);
      start_thread("weft/python", "ends the job", [] {
        sleep(kShutdownPatienceSeconds);
        abort_if_python_failed();
      }).detach();
    }
  } catch (const std::exception&) {  // MPI_Finalize still ends the job
  }
  return Py_BuildValue("");
}

// The interpreter calls this in its main thread, with its lock held.
int add_exit_handler(void* /*unused*/) {
  static constinit PyMethodDef method{"failed", note_python_failure, kPyOneArgument, nullptr};
  if (void* names = Py_BuildValue("{sN}", "failed", PyCFunction_NewEx(&method, nullptr, nullptr))) {
    Py_DecRef(PyRun_StringFlags(kExitHandler, kPyStatements, names, names, nullptr));
    Py_DecRef(names);
  }
  PyErr_Clear();
  return 0;
}

}  // namespace

void watch_python() {
  if (Py_IsInitialized == nullptr || Py_AddPendingCall == nullptr || PyRun_StringFlags == nullptr ||
      Py_IsInitialized() == 0) {
    return;
  }
  python_process = getpid();
  Py_AddPendingCall(add_exit_handler, nullptr);
}

void abort_if_python_failed() {
  if (const std::string* text = python_failure) abort_job(1, *text);
}

}  // namespace weft::runtime

#include "mpi/io/datareps.h"
#include "datatype/space.h"

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "base/text.h"
#include "mpi/comm/checks.h"
#include "mpi/io/file_object.h"

namespace weft::mpi {
namespace {

class ProgramRepresentation final : public io::Representation {
 public:
  // Empty for MPI_CONVERSION_FN_NULL.
  using Conversion = std::function<int(void*, MPI_Datatype, MPI_Count, void*, MPI_Offset, void*)>;

  ProgramRepresentation(std::string_view name, Conversion read, Conversion write,
                        MPI_Datarep_extent_function* extent, void* extra_state)
      : name_(name),
        read_(std::move(read)),
        write_(std::move(write)),
        extent_(extent),
        extra_state_(extra_state) {}

  [[nodiscard]] std::int64_t element_bytes(datatype::Basic basic) const override {
    MPI_Aint extent = 0;
    check(extent_(named_type(basic), &extent, extra_state_), "extent");
    if (extent > 0) return extent;
    fail(extent == MPI_UNDEFINED ? ErrorClass::kValueTooLarge : ErrorClass::kConversion,
         "the extent function of \"{}\" gave {} for {}", name_, extent, basic_name(basic));
  }

  void convert(const io::Access& access, const io::Batch& batch,
               std::byte* file_data) const override {
    const Conversion& conversion = access.writes() ? write_ : read_;
    if (!conversion) return copy_as_it_is(access, batch, file_data);
    if (datatype::space_of(access.data) != nullptr) {
      fail(ErrorClass::kConversion,
           "buf is a GPU's memory, which the functions of \"{}\" could not touch\n"
           "Pass a copy in the host's memory.",
           name_);
    }
    const auto& [buf, datatype] = *static_cast<const AccessArguments*>(access.caller);
    check(conversion(buf, datatype, batch.elements, file_data, batch.first_element, extra_state_),
          access.writes() ? "write" : "read");
  }

 private:
  void check(int code, const char* function) const {
    if (code == MPI_SUCCESS) return;
    fail(ErrorClass::kConversion, "the {} function of \"{}\" returned error code {}", function,
         name_, code);
  }

  void copy_as_it_is(const io::Access& access, const io::Batch& batch, std::byte* file_data) const {
    for (const io::Batch::Stretch& stretch : batch.stretches) {
      if (stretch.file_element_bytes == basic_size_bytes(stretch.basic)) continue;
      fail(ErrorClass::kConversion,
           "\"{}\" has no function to convert {} between {} bytes in memory and {} in the file",
           name_, basic_name(stretch.basic), basic_size_bytes(stretch.basic),
           stretch.file_element_bytes);
    }
    if (access.writes()) {
      datatype::pack(access.data, batch.first_byte, file_data, batch.native_bytes);
    } else {
      datatype::unpack(file_data, access.data, batch.first_byte, batch.native_bytes);
    }
  }

  std::string name_;
  Conversion read_;
  Conversion write_;
  MPI_Datarep_extent_function* extent_;
  void* extra_state_;
};

struct Datareps {
  std::mutex mutex;
  std::map<std::string, std::unique_ptr<io::Representation>, std::less<>> by_name;
};

Datareps& datareps() {
  static Datareps& never_destroyed = *[] {
    auto* all = new Datareps;
    all->by_name["native"] = nullptr;
    all->by_name["internal"] = nullptr;
    all->by_name["external32"] = std::make_unique<io::External32>();
    return all;
  }();
  return never_destroyed;
}

template <typename Function>
int register_datarep_body(const char* call, const char* datarep, Function* read, Function* write,
                          MPI_Datarep_extent_function* extent, void* extra_state) {
  return guarded_without_file(call, [&] {
    const std::string_view name = checked_string(datarep, "datarep");
    if (name.empty() || name.size() >= MPI_MAX_DATAREP_STRING) {
      fail(ErrorClass::kArg, "datarep has {} characters, but must have 1 to {}", name.size(),
           MPI_MAX_DATAREP_STRING - 1);
    }
    if (extent == nullptr) fail_on_null("dtype_file_extent_fn");
    auto made = std::make_unique<ProgramRepresentation>(name, read, write, extent, extra_state);
    Datareps& all = datareps();
    const std::lock_guard guard(all.mutex);
    if (!all.by_name.try_emplace(std::string(name), std::move(made)).second) {
      fail(ErrorClass::kDupDatarep, "datarep is \"{}\", which exists already", name);
    }
  });
}

}  // namespace

const io::Representation* checked_datarep(std::string_view name) {
  Datareps& all = datareps();
  const std::lock_guard guard(all.mutex);
  auto found = all.by_name.find(name);
  // Other libraries take "NATIVE" and "EXTERNAL32" too.
  if (found == all.by_name.end()) found = all.by_name.find(lower_case(name));
  if (found != all.by_name.end()) return found->second.get();
  fail(ErrorClass::kUnsupportedDatarep,
       "datarep is \"{}\", but must be \"native\", \"internal\", \"external32\" or a registered "
       "name",
       printable(name));
}

#pragma weak MPI_Register_datarep = PMPI_Register_datarep
extern "C" int PMPI_Register_datarep(const char* datarep,
                                     MPI_Datarep_conversion_function* read_conversion_fn,
                                     MPI_Datarep_conversion_function* write_conversion_fn,
                                     MPI_Datarep_extent_function* dtype_file_extent_fn,
                                     void* extra_state) {
  return register_datarep_body("MPI_Register_datarep", datarep, read_conversion_fn,
                               write_conversion_fn, dtype_file_extent_fn, extra_state);
}

#pragma weak MPI_Register_datarep_c = PMPI_Register_datarep_c
extern "C" int PMPI_Register_datarep_c(const char* datarep,
                                       MPI_Datarep_conversion_function_c* read_conversion_fn,
                                       MPI_Datarep_conversion_function_c* write_conversion_fn,
                                       MPI_Datarep_extent_function* dtype_file_extent_fn,
                                       void* extra_state) {
  return register_datarep_body("MPI_Register_datarep_c", datarep, read_conversion_fn,
                               write_conversion_fn, dtype_file_extent_fn, extra_state);
}

}  // namespace weft::mpi

// Enumerations: the words of a setting that is a choice, and the names of an event's elements.
#include <string_view>
#include <vector>

#include "base/text.h"
#include "mpi/tools/parts.h"
#include "mpi/tools/tool_call.h"

namespace weft::mpi::tools {
namespace {

struct Enumeration {
  std::string_view name;
  std::vector<std::string_view> items;
};
using Enumerations = Handles<MPI_T_enum, Enumeration>;

}  // namespace

MPI_T_enum enumeration(std::string_view name, std::string_view items) {
  for (const auto& [handle, known] : lasting<Enumerations>().entries) {
    if (known.name == name) return handle;
  }
  return lasting<Enumerations>().add({name, split(items, '|')});
}

#pragma weak MPI_T_enum_get_info = PMPI_T_enum_get_info
extern "C" int PMPI_T_enum_get_info(MPI_T_enum enumtype, int* num, char* name, int* name_len) {
  return tool_call([&] {
    const Enumeration& known = lasting<Enumerations>().at(enumtype);
    put(num, count_of(known.items));
    put_text(known.name, name, name_len);
  });
}

#pragma weak MPI_T_enum_get_item = PMPI_T_enum_get_item
extern "C" int PMPI_T_enum_get_item(MPI_T_enum enumtype, int indx, int* value, char* name,
                                    int* name_len) {
  return tool_call([&] {
    put_text(entry_at(lasting<Enumerations>().at(enumtype).items, indx), name, name_len);
    put(value, indx);
  });
}

}  // namespace weft::mpi::tools

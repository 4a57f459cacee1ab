// Categories. The first holds the others, and the settings that none of them has.
#include <algorithm>
#include <numeric>
#include <vector>

#include "base/settings.h"
#include "mpi/tools/parts.h"
#include "mpi/tools/tool_call.h"

namespace weft::mpi::tools {
namespace {

struct Category {
  std::string_view name;
  std::string_view help;
};
enum CategoryIndex { kEverything, kMessages, kCollectives };
constexpr Category kCategories[] = {
    {"weft", "All of Weft."},
    {"weft_messages", "Point-to-point messages, with those that collectives and windows send."},
    {"weft_collectives", "Collectives and reductions."},
};

CategoryIndex category_of(const Setting& setting) {
  switch (setting.offset) {
    case offsetof(Settings, buffer_limit_bytes):
    case offsetof(Settings, single_copy):
      return kMessages;
    case offsetof(Settings, shared_collectives):
    case offsetof(Settings, collectives):
    case offsetof(Settings, reproducible):
    case offsetof(Settings, simd):
      return kCollectives;
    default:
      return kEverything;
  }
}

std::vector<int> indices_between(int first, int end) {
  std::vector<int> indices(end - first);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

struct Members {
  explicit Members(int category) {
    entry_at(kCategories, category);
    for (int index = 0; index < count_of(setting_table()); ++index) {
      if (category_of(setting_table()[index]) == category) controls.push_back(index);
    }
    if (category == kEverything)
      categories = indices_between(kEverything + 1, count_of(kCategories));
    if (category != kMessages) return;
    counters = indices_between(0, counter_count());
    events = indices_between(0, event_count());
  }

  std::vector<int> controls;
  std::vector<int> counters;
  std::vector<int> events;
  std::vector<int> categories;
};

int list_members(std::vector<int> Members::*kind, int category, int room, int* indices) {
  return tool_call([&] {
    const Members members(category);
    if (room < 0) throw Refusal{MPI_T_ERR_INVALID};
    const int count = std::min(room, count_of(members.*kind));
    if (count > 0) std::copy_n((members.*kind).begin(), count, needed(indices));
  });
}

}  // namespace

#pragma weak MPI_T_category_get_num = PMPI_T_category_get_num
extern "C" int PMPI_T_category_get_num(int* num_cat) {
  return tool_call([&] { *needed(num_cat) = count_of(kCategories); });
}

#pragma weak MPI_T_category_get_index = PMPI_T_category_get_index
extern "C" int PMPI_T_category_get_index(const char* name, int* cat_index) {
  return tool_call([&] { *needed(cat_index) = index_by_name(kCategories, name); });
}

#pragma weak MPI_T_category_get_info = PMPI_T_category_get_info
extern "C" int PMPI_T_category_get_info(int cat_index, char* name, int* name_len, char* desc,
                                        int* desc_len, int* num_cvars, int* num_pvars,
                                        int* num_categories) {
  return tool_call([&] {
    const Members members(cat_index);
    put_text(kCategories[cat_index].name, name, name_len);
    put_text(kCategories[cat_index].help, desc, desc_len);
    put(num_cvars, count_of(members.controls));
    put(num_pvars, count_of(members.counters));
    put(num_categories, count_of(members.categories));
  });
}

#pragma weak MPI_T_category_get_num_events = PMPI_T_category_get_num_events
extern "C" int PMPI_T_category_get_num_events(int cat_index, int* num_events) {
  return tool_call([&] { *needed(num_events) = count_of(Members(cat_index).events); });
}

#pragma weak MPI_T_category_get_cvars = PMPI_T_category_get_cvars
extern "C" int PMPI_T_category_get_cvars(int cat_index, int len, int indices[]) {
  return list_members(&Members::controls, cat_index, len, indices);
}

#pragma weak MPI_T_category_get_pvars = PMPI_T_category_get_pvars
extern "C" int PMPI_T_category_get_pvars(int cat_index, int len, int indices[]) {
  return list_members(&Members::counters, cat_index, len, indices);
}

#pragma weak MPI_T_category_get_events = PMPI_T_category_get_events
extern "C" int PMPI_T_category_get_events(int cat_index, int len, int indices[]) {
  return list_members(&Members::events, cat_index, len, indices);
}

#pragma weak MPI_T_category_get_categories = PMPI_T_category_get_categories
extern "C" int PMPI_T_category_get_categories(int cat_index, int len, int indices[]) {
  return list_members(&Members::categories, cat_index, len, indices);
}

// Nothing is ever added, so the number never changes.
#pragma weak MPI_T_category_changed = PMPI_T_category_changed
extern "C" int PMPI_T_category_changed(int* update_number) {
  return tool_call([&] { *needed(update_number) = 0; });
}

}  // namespace weft::mpi::tools

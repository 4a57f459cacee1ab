weft_add_layer(diagnose weft_base weft_loader weft_machine weft_control)
# Only its header: the library is opened when a report needs a program's debug information.
find_path(WEFT_LIBDW_HEADERS elfutils/libdw.h REQUIRED)
target_include_directories(weft_diagnose SYSTEM PRIVATE ${WEFT_LIBDW_HEADERS})

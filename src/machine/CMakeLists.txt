# hwloc is opened by soname when a placement needs it, so nothing links it.
find_path(WEFT_HWLOC_HEADERS hwloc.h REQUIRED)
weft_add_layer(machine weft_base ${CMAKE_DL_LIBS})
target_include_directories(weft_machine SYSTEM PRIVATE ${WEFT_HWLOC_HEADERS})
weft_join_units(weft_machine all "\\.cpp$" LIGHTLY)

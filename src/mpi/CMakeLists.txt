# The core, shared by every binary interface. It exports its C++ names under one private version
# that changes with the release, so a face from another release cannot load against it.
set(core_layers base loader machine control diagnose bootstrap datatype device transport progress group
                p2p coll world rma io check profile runtime)
list(TRANSFORM core_layers PREPEND weft_)

string(MAKE_C_IDENTIFIER "WEFT_PRIVATE_${PROJECT_VERSION}" private_version)
configure_file(core.map.in core.map @ONLY)
add_library(weft SHARED)
foreach(layer IN LISTS core_layers)
  target_sources(weft PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
target_include_directories(weft PUBLIC $<TARGET_PROPERTY:weft_base,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(weft PRIVATE ${CMAKE_DL_LIBS} ${WEFT_SODIUM})
# Never unloaded: a program may dlclose MPI while peers still write to this rank's queues.
target_link_options(weft PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/core.map
                    LINKER:-Bsymbolic-functions LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(weft PROPERTIES LINKER_LANGUAGE CXX)
weft_embed_cxx_runtime(weft)

# The entry points name their targets in assembly, which link-time optimisation cannot see. The rest
# of that file runs only under --profile and --check.
set_source_files_properties(${weft_entry_folder}/entries.cpp PROPERTIES GENERATED ON
                            SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_OPTIONS "-fno-lto;$<$<CONFIG:Release>:-Og>")

# It jumps to the calls' bodies, and takes more instructions with vectors than without.
set_source_files_properties(short/short_calls.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_OPTIONS "-foptimize-sibling-calls;-fno-tree-slp-vectorize")

# Compiles the calls against the mpi.h of the target `api`. Of the folders in abi/, it takes those
# that the expression `own` names.
function(add_calls target api own exports)
  add_library(${target} SHARED)
  weft_add_folder(${target} ${CMAKE_CURRENT_SOURCE_DIR})
  get_target_property(sources ${target} SOURCES)
  set(foreign ${sources})
  list(FILTER foreign INCLUDE REGEX "/src/mpi/abi/[^/]+/")
  list(FILTER foreign EXCLUDE REGEX "/src/mpi/abi/(${own})/")
  list(REMOVE_ITEM sources ${foreign})
  # clang makes no alias of a `#pragma weak` whose name mpi.h has declared, so the linker does.
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    foreach(source IN LISTS sources)
      file(STRINGS ${source} aliases REGEX "^#pragma weak ")
      list(TRANSFORM aliases REPLACE "^#pragma weak (.*) = (.*)" "LINKER:--defsym=\\1=\\2")
      target_link_options(${target} PRIVATE ${aliases})
    endforeach()
  endif()
  list(APPEND sources ${weft_entry_folder}/entries.cpp)
  target_include_directories(${target} PRIVATE ${weft_entry_folder})
  target_link_libraries(${target} PRIVATE weft PUBLIC ${api})
  # Reports find a call's name on the stack, so its function must keep its frame.
  target_compile_options(${target} PRIVATE -fno-optimize-sibling-calls)
  # The version script hides the rest. -fvisibility=hidden would hide the PMPI_ names too, since in
  # g++ a C function that is defined in a namespace does not take its visibility from mpi.h.
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports}
                      LINKER:-z,nodelete LINKER:-z,defs
                      # DT_RPATH, unlike DT_RUNPATH, wins over a stale libweft.so on LD_LIBRARY_PATH.
                      LINKER:--disable-new-dtags)
  set_target_properties(${target} PROPERTIES SOURCES "${sources}" LINK_DEPENDS ${exports})
  set(seldom attr checked comm datatype env external info io op part process recovery session tools
             topo)
  list(JOIN seldom | seldom)
  weft_join_units(${target} seldom "/src/mpi/(${seldom})/" LIGHTLY)
  weft_join_units(${target} shared "/src/mpi/(entry|fortran|objects)/")
  weft_embed_cxx_runtime(${target})
endfunction()

add_calls(mpi_abi weft_api standard calls.map)
set_target_properties(mpi_abi PROPERTIES SOVERSION 1 BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
install(TARGETS weft mpi_abi LIBRARY DESTINATION lib)

include(abi/Peers.cmake)

# The library's algorithms, compiled against this folder's coll/team.h.
add_executable(simulator ${PROJECT_SOURCE_DIR}/src/coll/selection.cpp)
weft_add_folder(simulator ${CMAKE_CURRENT_SOURCE_DIR})
weft_add_folder(simulator ${PROJECT_SOURCE_DIR}/src/coll/messages)
target_include_directories(simulator PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_options(simulator PRIVATE -fno-builtin-memcpy -fno-builtin-memmove -U_FORTIFY_SOURCE)
target_link_options(simulator PRIVATE LINKER:--wrap=memcpy,--wrap=memmove)
set_target_properties(simulator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

# This folder is plain code that mpirun and the auditor share; auditor/ has no C library at all.
add_library(weft_loader STATIC built_in_mpi.cpp elf_file.cpp)
target_include_directories(weft_loader PUBLIC ${PROJECT_SOURCE_DIR}/src)
set_target_properties(weft_loader PROPERTIES UNITY_BUILD ON)

add_library(weft_audit MODULE auditor/runtime.c)
weft_add_folder(weft_audit ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(weft_audit PRIVATE ${PROJECT_SOURCE_DIR}/src)
# Optimised in every build, which removes the calls that would throw.
target_compile_options(weft_audit PRIVATE -O2 -fno-sanitize=all -fno-stack-protector -fno-exceptions
                       -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS $<$<COMPILE_LANGUAGE:C>:-ffreestanding>)
target_compile_options(weft_audit PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-builtin-bcmp>)
target_link_options(weft_audit PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,defs
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/auditor/exports.map)
set_target_properties(weft_audit PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weft)
install(TARGETS weft_audit LIBRARY DESTINATION lib/weft)

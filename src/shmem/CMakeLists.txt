# libweft_shmem.so. The headers and the entry points are generated from api/shmem.
set(include ${PROJECT_BINARY_DIR}/include)
set(entry_points ${CMAKE_CURRENT_BINARY_DIR}/entry_points.cpp)
set(headers ${include}/shmem.h ${include}/pshmem.h ${include}/shmemx.h)
file(GLOB inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/api/shmem/*
     ${PROJECT_SOURCE_DIR}/api/generator/shmem/*.py)
add_custom_command(
  OUTPUT generated.stamp
  BYPRODUCTS ${headers} ${entry_points}
  COMMAND Python3::Interpreter -B -m generator.shmem ${include} ${entry_points}
  COMMAND ${CMAKE_COMMAND} -E touch ${CMAKE_CURRENT_BINARY_DIR}/generated.stamp
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/api
  DEPENDS ${inputs}
  COMMENT "Generating shmem.h and its entry points"
  VERBATIM)
add_custom_target(weft_shmem_header DEPENDS generated.stamp)
add_dependencies(weft_header weft_shmem_header)

add_library(weft_shmem SHARED ${entry_points})
weft_add_folder(weft_shmem ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_shmem PRIVATE weft PUBLIC weft_api)
target_compile_definitions(weft_shmem PRIVATE WEFT_SHMEM_NO_GENERICS)
# Reports find a call's name on the stack, so its function must keep its frame.
target_compile_options(weft_shmem PRIVATE -fno-plt -fno-optimize-sibling-calls)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/calls.map)
target_link_options(weft_shmem PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete
                    LINKER:-z,defs LINKER:--disable-new-dtags)
set_target_properties(weft_shmem PROPERTIES SOVERSION 1 LINK_DEPENDS ${exports}
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
weft_embed_cxx_runtime(weft_shmem)

install(TARGETS weft_shmem LIBRARY DESTINATION lib)
install(FILES ${headers} DESTINATION include)
install(DIRECTORY ${include}/mpp DESTINATION include)

# Helpers that turn folders into targets. The build tree has the installed layout, so
# `build/bin/mpicc` works before anything is installed.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Adds every C++ file under `folder` to `target`. The files of one directory compile as one unit,
# which makes a clean build and clang-tidy several times faster; so names in unnamed namespaces
# must be unique within a directory.
function(weft_add_folder target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(RELATIVE_PATH directory BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${directory} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Makes one unit of the files of `target` whose paths match `pattern`. Each unit pays again for the
# headers and templates that it uses, so this is for code that is far from the hot paths. With
# LIGHTLY, the optimiser spends half as long on it.
function(weft_join_units target name pattern)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "${pattern}")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
  if("LIGHTLY" IN_LIST ARGN AND NOT WEFT_SANITIZE)
    set_source_files_properties(
      ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${name}_cxx.cxx
      PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# Makes the static library `weft_<name>` from `src/<name>`; the other arguments are what it uses.
function(weft_add_layer name)
  add_library(weft_${name} STATIC)
  set_property(GLOBAL APPEND PROPERTY weft_layers weft_${name})
  weft_add_folder(weft_${name} ${PROJECT_SOURCE_DIR}/src/${name})
  target_include_directories(weft_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(weft_${name} PUBLIC ${ARGN})
endfunction()

# Gives `target` a private copy of the C++ library: it then loads into a process that holds any
# other version, and starts faster. Sanitizers intercept the shared one, so they keep it.
function(weft_embed_cxx_runtime target)
  if(NOT WEFT_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++)
  endif()
endfunction()

# Makes the shared library `target` the file lib/weft/<abi>/<soname>, with a link to it under each
# further name. mpirun gives a program any library there in place of the peer's of the same name.
function(weft_place_peer_library target abi soname)
  set(folder lib/weft/${abi})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder} OUTPUT_NAME ${soname} PREFIX "" SUFFIX ""
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;$ORIGIN/../..")
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  foreach(name IN LISTS ARGN)
    add_custom_command(TARGET ${target} POST_BUILD
      COMMAND ${CMAKE_COMMAND} -E create_symlink ${soname} ${PROJECT_BINARY_DIR}/${folder}/${name})
  endforeach()
  if(WEFT_PEER_ABIS)
    install(TARGETS ${target} LIBRARY DESTINATION ${folder})
    list(TRANSFORM ARGN PREPEND ${PROJECT_BINARY_DIR}/${folder}/ OUTPUT_VARIABLE links)
    install(FILES ${links} DESTINATION ${folder})
  else()
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

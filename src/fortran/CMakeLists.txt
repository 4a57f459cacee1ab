# The Fortran bindings: a library for each binary interface, and mpif.h and the modules for the
# standard's. The Fortran compiler sees only interfaces and types, so it needs no more than commands.

file(GLOB_RECURSE generator_inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/api/*)
list(FILTER generator_inputs INCLUDE REGEX "\\.(txt|py|in)$")
set(kit ${PROJECT_BINARY_DIR}/lib/weft/fortran)  # what mpifort-modules needs
set(include ${PROJECT_BINARY_DIR}/include)
set(plain_cxx -fno-exceptions -fno-rtti -fno-lto -fno-plt -fasynchronous-unwind-tables)

# Runs the generator, which leaves unchanged files alone.
function(generate stamp)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS;OUTPUTS;DEPENDS")
  add_custom_command(
    OUTPUT ${stamp}
    BYPRODUCTS ${arg_OUTPUTS}
    COMMAND Python3::Interpreter -B -m generator.fortran ${arg_OPTIONS}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/api
    DEPENDS ${generator_inputs} ${arg_DEPENDS}
    VERBATIM)
endfunction()

# The compiler writes its module files into the folder of the object.
function(compile_fortran source object)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "DEPENDS;BYPRODUCTS;THEN")
  cmake_path(GET object PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${object} BYPRODUCTS ${arg_BYPRODUCTS}
                     COMMAND ${WEFT_FORTRAN_COMPILER} -O2 -fPIC -c ${source} -o ${object} ${arg_THEN}
                     WORKING_DIRECTORY ${folder} DEPENDS ${source} VERBATIM)
endfunction()

# What reads an array's descriptor. clang-tidy does not look in gfortran's folder of headers.
execute_process(COMMAND ${WEFT_FORTRAN_COMPILER} -print-file-name=include
                OUTPUT_VARIABLE gfortran_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
set(describe ${CMAKE_CURRENT_BINARY_DIR}/describe.o)
compile_fortran(${CMAKE_CURRENT_SOURCE_DIR}/compiler/describe.f90 ${describe})
add_library(weft_descriptors STATIC compiler/read_descriptor.c ${describe})
target_compile_options(weft_descriptors PRIVATE -idirafter${gfortran_headers})

# Makes the static library `<target>_calls`, which suits any Fortran compiler, and the shared library
# `target`, which adds what gfortran makes of the modules.
function(add_bindings target abi c_library api)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${abi})
  file(MAKE_DIRECTORY ${generated})
  generate(${generated}/calls.stamp DEPENDS ${c_library}
           OPTIONS --abi ${abi} --library $<TARGET_FILE:${c_library}> ${generated}
           OUTPUTS ${generated}/calls.cpp ${generated}/profiling.names ${generated}/aliases.ld)
  add_custom_target(${target}_sources DEPENDS ${generated}/calls.stamp)

  add_library(${target}_glue OBJECT ${generated}/calls.cpp)
  add_dependencies(${target}_glue ${target}_sources)
  target_compile_options(${target}_glue PRIVATE -O1)  # as fast as -O2, in half the time
  # The PMPI_ procedures differ only in their names and in those of the C calls that they make.
  add_custom_command(
    OUTPUT ${generated}/profiling.o
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${generated}/profiling.names
            $<TARGET_OBJECTS:${target}_glue> ${generated}/profiling.o
    DEPENDS ${target}_glue $<TARGET_OBJECTS:${target}_glue> ${generated}/profiling.names
    VERBATIM)

  add_library(${target}_calls STATIC $<TARGET_OBJECTS:${target}_glue> ${generated}/profiling.o)
  weft_add_folder(${target}_calls ${CMAKE_CURRENT_SOURCE_DIR})
  get_target_property(sources ${target}_calls SOURCES)
  set(foreign ${sources})
  list(FILTER foreign INCLUDE REGEX "/src/fortran/abi/")
  list(FILTER foreign EXCLUDE REGEX "/${abi}\\.cpp$")
  list(REMOVE_ITEM sources ${foreign})
  set_target_properties(${target}_calls PROPERTIES SOURCES "${sources}")
  foreach(part glue calls)
    target_include_directories(${target}_${part} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${target}_${part} PRIVATE WEFT_DISTINCT_HANDLES)
    target_compile_options(${target}_${part} PRIVATE ${plain_cxx})
    target_link_libraries(${target}_${part} PRIVATE ${api})
    set_target_properties(${target}_${part} PROPERTIES EXCLUDE_FROM_ALL ON)
  endforeach()

  add_library(${target} SHARED ${generated}/modules.o)
  target_link_libraries(${target} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${target}_calls>
                        weft_descriptors PUBLIC ${c_library})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(${target} PRIVATE ${generated}/aliases.ld LINKER:--version-script=${exports}
                      LINKER:-z,nodelete LINKER:-z,defs LINKER:--disable-new-dtags)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C
                        LINK_DEPENDS "${generated}/aliases.ld;${exports}")
endfunction()

block()
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/standard)
  set(modules mpi.mod mpi_f08.mod mpi_ext.mod mpi_f08_ext.mod)
  list(TRANSFORM modules PREPEND ${include}/ OUTPUT_VARIABLE installed_modules)
  generate(${generated}/modules.stamp OPTIONS ${generated}
           OUTPUTS ${generated}/modules.f90 ${generated}/mpif.h)
  compile_fortran(${generated}/modules.f90 ${generated}/modules.o BYPRODUCTS ${installed_modules}
                  THEN COMMAND ${CMAKE_COMMAND} -E copy_if_different ${modules} ${include})
  # Make has no rule for a by-product, so this depends on the stamp.
  add_custom_command(OUTPUT ${include}/mpif.h DEPENDS ${generated}/modules.stamp
                     COMMAND ${CMAKE_COMMAND} -E copy ${generated}/mpif.h ${include})
  add_custom_target(weft_fortran_header DEPENDS ${generated}/modules.stamp ${include}/mpif.h)

  add_bindings(weft_fortran standard mpi_abi weft_api)
  add_dependencies(weft_fortran weft_fortran_header)
  set_target_properties(weft_fortran PROPERTIES SOVERSION 1 BUILD_WITH_INSTALL_RPATH ON
                        INSTALL_RPATH "$ORIGIN")
  add_custom_command(TARGET weft_fortran POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E make_directory ${kit}/sources
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:weft_fortran_calls> ${generated}/aliases.ld
            ${generated}/modules.f90 exports.map compiler/array_shape.h compiler/describe.f90
            compiler/read_descriptor.c ${kit}/sources
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  configure_file(compiler/mpifort-modules ${PROJECT_BINARY_DIR}/bin/mpifort-modules COPYONLY)

  install(TARGETS weft_fortran LIBRARY DESTINATION lib)
  install(FILES ${include}/mpif.h ${installed_modules} DESTINATION include)
  install(DIRECTORY ${kit}/sources DESTINATION lib/weft/fortran)
  install(PROGRAMS compiler/mpifort-modules DESTINATION bin)
endblock()

foreach(abi mpich openmpi)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${abi})
  generate(${generated}/modules.stamp OPTIONS --abi ${abi} ${generated}
           OUTPUTS ${generated}/modules.f90)
  add_custom_target(fortran_${abi}_modules DEPENDS ${generated}/modules.stamp)
  compile_fortran(${generated}/modules.f90 ${generated}/modules.o)
  add_bindings(fortran_${abi} ${abi} mpi_${abi} weft_api_${abi})
  add_dependencies(fortran_${abi} fortran_${abi}_modules)
endforeach()
weft_place_peer_library(fortran_mpich mpich libmpifort.so.12 libmpichfort.so.12 libmpifort.so.0)
weft_place_peer_library(fortran_openmpi openmpi libmpi_mpifh.so.40 libmpi_usempi_ignore_tkr.so.40
                        libmpi_usempif08.so.40)

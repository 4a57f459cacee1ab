# Language level, warnings and sanitizers for every target.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition
                    -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
# Weft's libraries call each other by C names, with C++ types.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-return-type-c-linkage>)
if(WEFT_WERROR)
  add_compile_options(-Werror)
endif()

# The wrappers and the package files hand this flag on to programs.
set(weft_sanitize_flag "")
if(WEFT_SANITIZE)
  set(weft_sanitize_flag -fsanitize=${WEFT_SANITIZE})
  add_compile_options(${weft_sanitize_flag} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(${weft_sanitize_flag})
endif()

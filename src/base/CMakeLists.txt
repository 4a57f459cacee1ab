# format.cpp compiles the parts of fmt that Weft uses, and so depends on its version.
find_package(fmt 9...<10 REQUIRED)
find_package(Threads REQUIRED)
# Linked statically where that can be: only its hash is used, and one more library slows every start.
find_library(WEFT_SODIUM NAMES libsodium.a sodium REQUIRED)
find_path(WEFT_SODIUM_HEADERS sodium.h REQUIRED)
weft_add_layer(base Threads::Threads ${WEFT_SODIUM})
get_target_property(fmt_headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(weft_base SYSTEM PUBLIC ${fmt_headers})
target_include_directories(weft_base SYSTEM PRIVATE ${WEFT_SODIUM_HEADERS})
target_compile_definitions(weft_base PRIVATE WEFT_VERSION="${PROJECT_VERSION}")

weft_add_layer(bootstrap weft_base weft_machine weft_control)
# Only its header: the library is opened when a PMIx launcher starts a rank.
find_package(PkgConfig REQUIRED)
pkg_check_modules(PMIX REQUIRED pmix)
target_include_directories(weft_bootstrap SYSTEM PRIVATE ${PMIX_INCLUDE_DIRS})
weft_join_units(weft_bootstrap all "\\.cpp$" LIGHTLY)

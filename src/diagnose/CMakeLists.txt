weft_add_layer(diagnose weft_base weft_loader weft_machine weft_control)
# Only its header: the library is opened when a report needs a program's debug information.
find_path(WEFT_LIBDW_HEADERS elfutils/libdw.h REQUIRED)
target_include_directories(weft_diagnose SYSTEM PRIVATE ${WEFT_LIBDW_HEADERS})

# The profile's page, as a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             profile/page.html profile/page.css profile/page.js)
file(READ profile/page.html page)
file(READ profile/page.css page_css)
file(READ profile/page.js page_js)
string(CONFIGURE "${page}" page @ONLY)
file(CONFIGURE OUTPUT profile_page.inc CONTENT "R\"page(@page@)page\"" @ONLY)
target_include_directories(weft_diagnose PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
weft_join_units(weft_diagnose all "\\.cpp$" LIGHTLY)

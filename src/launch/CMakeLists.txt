weft_add_layer(launch weft_base weft_loader weft_machine weft_control weft_diagnose)
# A debugger reads the types of these names, so they have debug information in every build.
target_sources(weft_launch PRIVATE debugger/mpir.c)
set_source_files_properties(debugger/mpir.c PROPERTIES COMPILE_OPTIONS -g2)
# Most of this code runs once, so a job's start pays for its pages and not for its instructions.
target_compile_options(weft_launch PRIVATE $<$<CONFIG:Release>:-Os>)
weft_join_units(weft_launch running "\\.cpp$")
weft_join_units(weft_launch planning "/src/launch/(plan|drop_in|doctor|tune)/")

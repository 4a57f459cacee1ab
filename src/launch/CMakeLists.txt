weft_add_layer(launch weft_base weft_loader weft_machine weft_control weft_diagnose)
# Most of this code runs once, so a job's start pays for its pages and not for its instructions.
target_compile_options(weft_launch PRIVATE $<$<CONFIG:Release>:-Os>)

weft_add_layer(check weft_world weft_diagnose)
weft_join_units(weft_check all "\\.cpp$" LIGHTLY)

weft_add_layer(control weft_machine)
weft_join_units(weft_control all "\\.cpp$" LIGHTLY)

weft_add_layer(io weft_world)
weft_join_units(weft_io all "\\.cpp$")

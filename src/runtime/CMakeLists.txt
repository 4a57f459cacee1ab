weft_add_layer(runtime weft_rma weft_io weft_device)
weft_join_units(weft_runtime all "\\.cpp$" LIGHTLY)

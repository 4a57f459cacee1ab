weft_add_layer(world weft_coll weft_bootstrap weft_diagnose)
weft_join_units(weft_world all "\\.cpp$" LIGHTLY)

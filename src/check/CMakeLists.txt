weft_add_layer(check weft_world weft_diagnose)

# The CUDA driver is found in the process at run time, so this needs no toolkit.
weft_add_layer(device weft_datatype ${CMAKE_DL_LIBS})
weft_join_units(weft_device all "\\.cpp$")

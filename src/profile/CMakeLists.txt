weft_add_layer(profile weft_bootstrap weft_diagnose weft_group ${CMAKE_DL_LIBS})

# libfabric is opened by soname when a job needs it, so nothing links it.
find_path(WEFT_FABRIC_HEADERS rdma/fabric.h REQUIRED)
weft_add_layer(transport weft_datatype weft_bootstrap ${CMAKE_DL_LIBS})
target_include_directories(weft_transport SYSTEM PUBLIC ${WEFT_FABRIC_HEADERS})
weft_join_units(weft_transport fabric "/src/transport/fabric/")

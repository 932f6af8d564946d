# module: hw._chip

cimport fields
cimport port
cimport register_map

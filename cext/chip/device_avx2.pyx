# module: hw._chip_avx2
# distutils: language = c++
# cython: infer_types=True
#
# The same chip again, which setup.py compiles for AVX2 on x86-64.

include "device.pyx"

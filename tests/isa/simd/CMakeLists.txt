lbrsim_test(simd isa_harness)

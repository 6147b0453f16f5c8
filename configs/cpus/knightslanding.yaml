# Intel Xeon Phi (Knights Landing)
lbr:
  depth: 8
  format: 3
  reported_format: 1
  base_address: 0x680
  filter: fine
  call_stack: false
pmu:
  vendor: intel
  freeze: legacy
  counters: 2
  counter_bits: 40
  skid: 30

# Intel Atom (Silvermont)
lbr:
  depth: 8
  format: 3
  base_address: 0x40
  filter: coarse
  call_stack: false
pmu:
  vendor: intel
  freeze: legacy
  counters: 2
  counter_bits: 40
  skid: 30

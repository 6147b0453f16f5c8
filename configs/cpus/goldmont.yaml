# Intel Atom (Goldmont)
lbr:
  depth: 32
  format: 6
  base_address: 0x680
  filter: fine
  call_stack: auto
pmu:
  vendor: intel
  freeze: streamlined
  counters: 4
  counter_bits: 48
  skid: 30

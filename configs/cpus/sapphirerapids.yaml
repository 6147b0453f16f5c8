# Intel Sapphire Rapids
lbr:
  depth: 32
  format: architectural
  bulk_save: true
  filter: fine
  call_stack: auto
pmu:
  vendor: intel
  freeze: streamlined
  counters: 8
  counter_bits: 48
  skid: 30

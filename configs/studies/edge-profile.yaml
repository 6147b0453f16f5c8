description: What depth does for an edge profile when every design samples with the same period.
base:
  cpu: skylake
  sampling: {period: 100003, branch_filter: [any, u]}
workloads: ../../build/workloads/suite/programs.yaml
sweep:
  lbr.depth: [4, 8, 16, 32, 64, 128]
seeds: 3
show: [accuracy.block_overlap]
targets:
  accuracy.edge_overlap: ">= 0.6"

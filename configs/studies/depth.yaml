description: How deep must the LBR be for an edge profile of gzip, at a fixed sampling period?
base:
  cpu: skylake
  sampling: {event: "taken-branches:u", period: 20011, branch_filter: [any, u]}
workloads:
  gzip:
    tasks:
      - command: gzip -9 -c text-64k.txt
        cwd: ../../build/workloads/suite
sweep:
  lbr.depth: [4, 8, 16, 32, 64, 128, 256]
seeds: 3
targets:
  accuracy.edge_overlap: ">= 0.9"
  cost.overhead: "<= 0.1"

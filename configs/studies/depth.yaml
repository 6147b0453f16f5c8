description: How deep must the LBR be for an edge profile of SQLite, at a fixed sampling period?
base:
  cpu: skylake
  sampling: {event: "cycles:u", period: 100003, branch_filter: [any, u]}
workloads:
  sqlite3:
    tasks:
      - command: [sqlite3, ":memory:", ".parameter set @size 1000", ".read orders.sql"]
        cwd: ../../build/workloads/suite
sweep:
  lbr.depth: [4, 8, 16, 32, 64, 128, 256]
seeds: 3
targets:
  accuracy.edge_overlap: ">= 0.6"
  cost.overhead: "<= 0.25"

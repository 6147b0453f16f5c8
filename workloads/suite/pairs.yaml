# Programs of the suite that share the core two by two, for studies of context switches.
gzip+lua:
  tasks:
    - command: gzip -9 -c text-32k.txt
    - command: lua5.4 calculator.lua 70
bzip2+sqlite3:
  tasks:
    - command: bzip2 -c text-32k.txt
    - command: [sqlite3, ":memory:", ".parameter set @size 400", ".read orders.sql"]
xz+perl:
  tasks:
    - command: xz -6 -c text-16k.txt
    - command: perl concordance.pl text-8k.txt

- insert:
    - id: solopup
      name: solopup-memory-dsh

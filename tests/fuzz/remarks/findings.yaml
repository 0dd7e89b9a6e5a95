--- !Missed
Pass:            inline-ml
Name:            ForceStop
Function:        f
...
--- !Missed
Pass:            regalloc
Name:            SpillReloadCopies
Function:        f
Args:
  - NumSpills:       '2'
  - String:          ' spills '
  - TotalSpillsCost: '1.500000e+00'
  - NumVRCopies:     '5'
...

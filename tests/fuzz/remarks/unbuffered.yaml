# unbuffered
--- !Missed
Pass:            inline
Name:            TooCostly
Function:        top
Args:
  - Callee:          a
    DebugLoc:        { File: a.c, Line: 1, Column: 0 }
  - Cost:            '45'
  - Threshold:       '5'
  - Reason:          recursive
...
--- !Passed
Pass:            inline-ml
Name:            InliningSuccess
Function:        top
Args:
  - Callee:          a
  - users:           '1'
  - inlining_default: '1'
  - ShouldInline:    'false'
...
--- !Passed
Pass:            inline-ml
Name:            InliningSuccess
DebugLoc:        { File: 'a b.c', 
                   Line: 7, Column: 25 }
Function:        top
Args:
  - Callee:          b
  - users:           '1'
  - inlining_default: '1'
  - ShouldInline:    'true'
...

--- !Passed
Pass:            inline-ml
Name:            InliningSuccess
DebugLoc:        { File: 'a b.c', 
                   Line: 7, Column: 25 }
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
--- !Passed
Pass:            inline-ml
Name:            InliningSuccess
DebugLoc:        { File: 'a b.c', 
                   Line: 7, Column: 25 }
Function:        top
Args:
  - Callee:          "\x01c"
  - users:           '1'
  - inlining_default: '1'
  - ShouldInline:    'true'
...
--- !Passed
Pass:            inline-ml
Name:            InliningSuccess
Function:        top
Args:
  - Callee:          d
  - users:           '1'
  - inlining_default: '1'
  - ShouldInline:    'true'
...
--- !Passed
Pass:            inline-ml
Name:            InliningSuccess
DebugLoc:        { File: 'a b.c', 
                   Line: 7, Column: 25 }
Function:        top
Args:
  - Callee:          m
  - users:           '1'
  - inlining_default: '1'
  - ShouldInline:    'true'
...
--- !Passed
Pass:            inline-ml
Name:            InliningSuccess
DebugLoc:        { File: 'a b.c', 
                   Line: 7, Column: 25 }
Function:        top
Args:
  - Callee:          e
  - users:           '2'
  - inlining_default: '1'
  - ShouldInline:    'false'
...

; Six calls that reach the inliner, in IR that every LLVM from 17 on reads.
; `three` has three basic blocks, and `one` has one.
declare void @mark(i32)

define void @three(i32 %x) {
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %then, label %end
then:
  call void @mark(i32 1)
  br label %end
end:
  ret void
}

define void @one(i32 %x) {
  call void @mark(i32 %x)
  ret void
}

define void @first(i32 %x) {
  call void @three(i32 %x)
  call void @one(i32 %x)
  ret void
}

define void @second(i32 %x, i32 %y) {
  call void @three(i32 %x)
  call void @one(i32 %y)
  call void @three(i32 %y)
  call void @one(i32 %x)
  ret void
}

; A call graph that shows what the inliner's counts mean; see tests/system/test_glosses.c.
target triple = "x86_64-unknown-linux-gnu"

declare void @a(i32)

define internal void @leaf(i32 %x) {
  call void @a(i32 %x)
  ret void
}

define void @thrice(i32 %x) {
  call void @leaf(i32 %x)
  call void @leaf(i32 %x)
  call void @leaf(i32 %x)
  ret void
}

define internal void @first(i32 %x) {
  call void @thrice(i32 %x)
  ret void
}

define void @ping(i32 %x) {
  call void @first(i32 %x)
  call void @pong(i32 %x)
  ret void
}

define void @pong(i32 %x) {
  call void @a(i32 %x)
  call void @ping(i32 %x)
  ret void
}

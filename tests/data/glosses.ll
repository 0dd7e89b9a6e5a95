; Calls that show what the inliner's features mean; see tests/system/test_glosses.c.
target triple = "x86_64-unknown-linux-gnu"

declare void @a(i32)
declare void @b(i32)
declare void @c(i32)
declare void @d(i32)
declare void @e(i32)
declare void @keep(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare ptr @llvm.load.relative.i32(ptr, i32)

@cell = external global i32

define i32 @sum(ptr %p) {
  %q = getelementptr inbounds i32, ptr %p, i64 1
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %s = add i32 %x, %y
  ret i32 %s
}

define i32 @leak(ptr %p) {
  %x = load i32, ptr %p
  call void @keep(ptr %p)
  ret i32 %x
}

define i32 @on_stack() {
  %p = alloca [2 x i32]
  %q = alloca i32
  call void @keep(ptr %p)
  call void @keep(ptr %q)
  %x = call i32 @sum(ptr %p)
  %y = call i32 @leak(ptr %q)
  %s = add i32 %x, %y
  ret i32 %s
}

define i32 @just_loaded(ptr %p) {
  %q = load ptr, ptr %p
  %x = call i32 @sum(ptr %q)
  ret i32 %x
}

define i32 @indexed(ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %x = call i32 @sum(ptr %q)
  ret i32 %x
}

; The call cannot run when %w is false, but it keeps the loads apart until then.
define i32 @reload(ptr %p, i1 %w) {
  %x = load i32, ptr %p
  %u = load i32, ptr @cell
  br i1 %w, label %write, label %again
write:
  call void @a(i32 %x)
  br label %again
again:
  %y = load atomic i32, ptr %p unordered, align 4
  %v = load atomic i32, ptr @cell unordered, align 4
  %s = sdiv i32 %x, %y
  %t = sdiv i32 %u, %v
  %r = add i32 %s, %t
  ret i32 %r
}

define i32 @reload_clean(ptr %p) {
  %x = call i32 @reload(ptr %p, i1 false)
  ret i32 %x
}

define void @write(ptr %p) {
  store i32 0, ptr %p
  ret void
}

define void @direct(i32 %x) {
  call void @a(i32 %x)
  call void @b(i32 %x)
  ret void
}

define void @indirect(ptr %f, i32 %x) {
  call void %f(i32 %x)
  call void %f(i32 %x)
  ret void
}

define void @copy(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret void
}

define void @assembly(i32 %x) {
  call void asm sideeffect "", "r"(i32 %x)
  ret void
}

define ptr @relative(ptr %p) {
  %q = call ptr @llvm.load.relative.i32(ptr %p, i32 4)
  ret ptr %q
}

define coldcc void @cold(i32 %x) {
  call void @a(i32 %x)
  ret void
}

define void @branch(i1 %w) {
  br i1 %w, label %yes, label %no
yes:
  call void @a(i32 0)
  ret void
no:
  call void @b(i32 0)
  ret void
}

define void @loops(i32 %n) {
entry:
  br label %outer
outer:
  call void @a(i32 0)
  br label %inner
inner:
  call void @b(i32 0)
  %x = load i32, ptr @cell
  %again = icmp eq i32 %x, %n
  br i1 %again, label %inner, label %latch
latch:
  call void @c(i32 0)
  %y = load i32, ptr @cell
  %more = icmp eq i32 %y, %n
  br i1 %more, label %outer, label %done
done:
  ret void
}

define void @chain(i32 %x) {
  switch i32 %x, label %other [ i32 1, label %a i32 100, label %b i32 1001, label %c ]
a:
  call void @a(i32 0)
  ret void
b:
  call void @b(i32 0)
  ret void
c:
  call void @c(i32 0)
  ret void
other:
  ret void
}

define void @tree(i32 %x) {
  switch i32 %x, label %other [ i32 1, label %a i32 100, label %b i32 1001, label %c
                                i32 10000, label %d i32 100000, label %e ]
a:
  call void @a(i32 0)
  ret void
b:
  call void @b(i32 0)
  ret void
c:
  call void @c(i32 0)
  ret void
d:
  call void @d(i32 0)
  ret void
e:
  call void @e(i32 0)
  ret void
other:
  ret void
}

define void @table(i32 %x) {
  switch i32 %x, label %other [ i32 1, label %a i32 2, label %b i32 3, label %c
                                i32 4, label %d i32 5, label %e ]
a:
  call void @a(i32 0)
  ret void
b:
  call void @b(i32 0)
  ret void
c:
  call void @c(i32 0)
  ret void
d:
  call void @d(i32 0)
  ret void
e:
  call void @e(i32 0)
  ret void
other:
  ret void
}

define void @full_table(i32 %x) {
  switch i32 %x, label %other [ i32 1, label %a i32 2, label %b i32 3, label %c
                                i32 4, label %d ]
a:
  call void @a(i32 0)
  ret void
b:
  call void @b(i32 0)
  ret void
c:
  call void @c(i32 0)
  ret void
d:
  call void @d(i32 0)
  ret void
other:
  unreachable
}

define void @unknown(ptr %p, ptr %q, i32 %x, i64 %n, i1 %w) {
  call void @write(ptr %p)
  call void @direct(i32 %x)
  call void @indirect(ptr %p, i32 %x)
  call void @copy(ptr %p, ptr %q, i64 %n)
  call void @assembly(i32 %x)
  %r = call ptr @relative(ptr %p)
  call coldcc void @cold(i32 %x)
  call void @branch(i1 %w)
  call void @loops(i32 %x)
  call void @chain(i32 %x)
  call void @tree(i32 %x)
  call void @table(i32 %x)
  call void @full_table(i32 %x)
  ret void
}

define void @variadic(i32 %x, ...) {
  call void @a(i32 %x)
  ret void
}

define void @known(i32 %x) {
  call void (i32, ...) @variadic(i32 1, i32 2, i32 %x)
  call void @branch(i1 true)
  call void @indirect(ptr @direct, i32 %x)
  call void @table(i32 2)
  ret void
}

define void @for_size(i32 %x) minsize optsize {
  call void @loops(i32 %x)
  call void @tree(i32 %x)
  ret void
}

define void @declared(i32 %x) {
  call void @indirect(ptr @a, i32 %x)
  ret void
}

define internal void @sole(i32 %x) {
  call void @a(i32 %x)
  ret void
}

define available_externally void @borrowed(i32 %x) {
  call void @plain(i32 %x)
  ret void
}

define void @plain(i32 %x) {
  call void @a(i32 %x)
  ret void
}

define void @linkage(i32 %x, i1 %w) {
  call void @sole(i32 %x)
  br i1 %w, label %yes, label %no
yes:
  call void @borrowed(i32 %x)
  br label %no
no:
  ret void
}

define void @costly(i32 %x) {
  call void @indirect(ptr @cold, i32 %x)
  ret void
}

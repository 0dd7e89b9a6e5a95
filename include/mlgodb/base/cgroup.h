/* The limits that control groups of either version put on this process. Each is the tightest along
 * the way to the root, and infinite where there is none. */
#ifndef MLGODB_BASE_CGROUP_H
#define MLGODB_BASE_CGROUP_H

/* `root` stands for "/", so that a test can lay out groups of its own; otherwise it is "". */
double cgroup_cores(const char *root);
/* In bytes. */
double cgroup_memory(const char *root);

#endif

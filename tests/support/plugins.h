/* The plugin for tests. Every sandbox shares one cache in the build folder, so the first test that
 * needs the plugin builds it, and the others wait for that one. */
#ifndef MLGODB_TESTS_PLUGINS_H
#define MLGODB_TESTS_PLUGINS_H

/* Sets $PLUGIN to the path of that compiler's plugin. The test fails if it has none. */
void plugins_export(const char *program);

#endif

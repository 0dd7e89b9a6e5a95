#include "support/plugins.h"

#include "mlgodb/compiler/tool/plugin.h"
#include "support/test.h"

void plugins_export(const char *program)
{
    struct tool tool;
    struct error error;
    if (!tool_examine(&tool, &(struct tool_place){.program = program}, &error))
        fail_msg("%s", error.message);
    struct plugin plugin = plugin_ensure(&(struct plugin_request){.tool = &tool});
    if (plugin.state != PLUGIN_READY)
        fail_msg("%s", plugin.reason);
    setenv("PLUGIN", plugin.path, 1);
    plugin_release(&plugin);
    tool_release(&tool);
}

#include "support/script.h"

void script(struct sandbox *box, int status, const char *arguments, const char *commands)
{
    char *lines = string_copy(commands);
    for (char *at = strchr(lines, ';'); at; at = strchr(at, ';'))
        *at = '\n';
    write_text("script", lines);
    free(lines);
    int name = (int)strcspn(arguments, " ");
    shell(box, status, "mlgodb %.*s --batch -x script%s", name, arguments, arguments + name);
}

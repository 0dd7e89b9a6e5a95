#include "support/log_script.h"

void log_script(struct sandbox *box, const char *script)
{
    shell(box, 0,
          "PYTHONPATH=\"$TESTS/tools\" python3 -B - <<'END'\n"
          "from training_log import *\nfrom math import inf, nan\n%s\nEND",
          script);
}

void save_streams(struct sandbox *box, const char *folder, const char *advisors,
                  const char *command)
{
    shell(box, 0, "python3 -B \"$TESTS/support/refhost.py\" --save %s %s %s", folder, advisors,
          command);
}

/* The tasks by which help groups the commands. */
#ifndef MLGODB_COMMAND_TOPICS_H
#define MLGODB_COMMAND_TOPICS_H

#include "mlgodb/command/command.h"

enum topic {
    TOPIC_MOVING,
    TOPIC_STOPPING,
    TOPIC_LOOKING,
    TOPIC_CHANGING,
    TOPIC_SHARING,
    TOPIC_SCREEN,
    TOPIC_OTHER,
    TOPICS,
};

/* As a heading. */
const char *topic_title(enum topic topic);
/* Every command has one. */
enum topic topic_of_command(const struct interpreter *interpreter, size_t number);

#endif

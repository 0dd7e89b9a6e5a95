/* What each feature means. The screen and mlgodb-features(7) both come from this table. */
#ifndef MLGODB_ADVISOR_GLOSSARY_H
#define MLGODB_ADVISOR_GLOSSARY_H

#include "mlgodb/advisor/advisor.h"

/* One or two sentences, or NULL for a feature that is not known. */
const char *glossary_describe(enum advisor_kind kind, const char *feature);

#endif

/* Writing records. llvm::json would allocate for every value, and there is a record for every
 * decision. */
#include "plugin.h"

#include <cmath>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <mutex>
#include <unistd.h>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/CrashRecoveryContext.h"

namespace mlgodb
{
namespace
{
/* It is empty whenever LLVM asks, so a forked compiler repeats nothing. */
thread_local std::string unsent;

/* The file is opened late, so that a copy that was forked before then gets its own. A failure ends
 * the compile, because a host would otherwise wait for a record, or take an old one. */
void writeRecords(StringRef text)
{
    static const char *const path = getenv(PLUGIN_RECORDS_VARIABLE);
    static std::mutex turn;
    static int descriptor = -1;
    std::lock_guard<std::mutex> held(turn);
    if (descriptor < 0)
        descriptor = ::open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    while (!text.empty()) {
        ssize_t written = descriptor < 0 ? -1 : ::write(descriptor, text.data(), text.size());
        if (written >= 0)
            text = text.drop_front(written);
        else if (descriptor < 0 || errno != EINTR)
            report_fatal_error(
                Twine("mlgodb's plugin cannot write to ") + path + ": " + strerror(errno), false);
    }
}
} // namespace

bool survive(function_ref<void()> look)
{
    static std::once_flag enabled;
    static std::once_flag warned;
    std::call_once(enabled, CrashRecoveryContext::Enable);
    if (CrashRecoveryContext().RunSafely(look))
        return true;
    std::call_once(warned, [] {
        fputs("warning: mlgodb's plugin crashed, so some of its findings are missing; "
              "--no-plugin does without it\n",
              stderr);
    });
    return false;
}

Record::Record(StringRef kind, StringRef field) : line({kind, " ", field, " {"})
{
}

void Record::begin(const char *key)
{
    if (line.back() != '{' && line.back() != '[')
        line += ',';
    if (key)
        line.append({"\"", key, "\":"});
}

void Record::open(const char *key, char bracket)
{
    begin(key);
    line += bracket;
}

void Record::close(char bracket)
{
    line += bracket;
}

/* A name may hold any bytes, and JSON only UTF-8. */
void Record::addText(const char *key, StringRef text)
{
    open(key, '"');
    for (const UTF8 *at = text.bytes_begin(); at < text.bytes_end();) {
        unsigned length = *at < 0x80 ? 1 : getUTF8SequenceSize(at, text.bytes_end());
        if (!length || !*at)
            line += "\\ufffd";
        else if (*at < ' ' || *at == '"' || *at == '\\')
            line.append({"\\u", utohexstr(*at, true, 4)});
        else
            line.append(at, at + length);
        at += length ? length : 1;
    }
    close('"');
}

void Record::addInteger(const char *key, int64_t number)
{
    begin(key);
    line += itostr(number);
}

void Record::addReal(const char *key, double number, int digits)
{
    char text[32] = "null";
    if (std::isfinite(number))
        snprintf(text, sizeof text, "%.*g", digits, number);
    begin(key);
    line += text;
}

void Record::addBoolean(const char *key, bool truth)
{
    begin(key);
    line += truth ? "true" : "false";
}

void Record::fill(function_ref<void()> describe)
{
    size_t empty = line.size();
    if (!survive(describe))
        line.resize(empty);
}

void Record::sendLater()
{
    unsent.append(line.data(), line.size()).append("}\n");
}

void Record::send()
{
    sendLater();
    writeRecords(unsent);
    unsent.clear();
}
} // namespace mlgodb

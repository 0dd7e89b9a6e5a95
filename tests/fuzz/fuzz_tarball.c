/* Any file is refused, or gives files that lie within it. */
#include <stdlib.h>

#include "mlgodb/model/tarball.h"

enum {
    LIMIT = 1 << 20
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer bytes = {0};
    struct tarball tarball = {0};
    struct error error;
    buffer_append(&bytes, data, size);
    if (tarball_decompress(&bytes, LIMIT, &error) && tarball_is_one(&bytes)) {
        /* Spare room would hide a read past the end. */
        bytes.data = memory_resize(bytes.data, bytes.length + 1, 1);
        tarball_read(&tarball, &bytes, &error);
    }
    for (size_t i = 0; i < tarball.names.count; i++) {
        const struct tarball_file *file = tarball_find(&tarball, tarball.names.items[i].text);
        if (!file || (file->bytes && (file->bytes < bytes.data ||
                                      file->bytes + file->size > bytes.data + bytes.length)))
            abort();
    }
    tarball_release(&tarball);
    buffer_release(&bytes);
    return 0;
}

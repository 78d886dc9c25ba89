#include "read/bytes.h"

#include <errno.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { PIECE = 64 << 10, GZIP_ONLY = 16 + MAX_WBITS };

struct byte_stream {
    int descriptor;
    const char *name;
    off_t used;
    bool started, is_gzip, in_member;
    z_stream unzip; /* its next_in and avail_in are the bytes read ahead, gzip or not */
    unsigned char ahead[PIECE];
};

byte_stream *open_bytes(int descriptor, const char *name) {
    byte_stream *file = allocate(1, sizeof *file);
    file->descriptor = descriptor;
    file->name = name;
    return file;
}

void close_bytes(byte_stream *file) {
    if (file->is_gzip)
        (void)inflateEnd(&file->unzip);
    close(file->descriptor);
    g_free(file);
}

/* Gives fewer than `wanted` only at the end. */
static size_t read_fully(byte_stream *file, void *out, size_t wanted) {
    size_t got = 0;
    for (ssize_t more = 1; got < wanted && more != 0;) {
        more = read(file->descriptor, (char *)out + got, wanted - got);
        if (more < 0 && errno != EINTR)
            stop(BAD_DATA, "cannot read %s: %s", file->name, strerror(errno));
        got += (size_t)MAX(more, 0);
    }
    file->used += (off_t)got;
    return got;
}

static bool read_ahead(byte_stream *file, size_t wanted) {
    file->unzip.next_in = file->ahead;
    file->unzip.avail_in = (unsigned)read_fully(file, file->ahead, wanted);
    return file->unzip.avail_in > 0;
}

static void start_reading(byte_stream *file) {
    file->started = true;
    if (!read_ahead(file, 2) || memcmp(file->ahead, "\x1F\x8B", 2) != 0)
        return;
    if (inflateInit2(&file->unzip, GZIP_ONLY) != Z_OK)
        stop_for_memory();
    file->is_gzip = true;
}

/* gzread would end in silence at anything after a member that is not another. Here, zeros between
 * members are padding, and all else must unzip. */
static size_t unzip_fully(byte_stream *file, char *out, size_t wanted) {
    z_stream *unzip = &file->unzip;
    unzip->next_out = (unsigned char *)out;
    unzip->avail_out = (unsigned)wanted;
    while (unzip->avail_out > 0) {
        bool has_input = unzip->avail_in > 0 || read_ahead(file, PIECE);
        if (!file->in_member && !has_input)
            break;
        if (!file->in_member && *unzip->next_in == 0) {
            unzip->next_in++;
            unzip->avail_in--;
            continue;
        }
        int code = inflate(unzip, Z_NO_FLUSH);
        if (code == Z_MEM_ERROR)
            stop_for_memory();
        if (code != Z_OK && code != Z_STREAM_END)
            stop(BAD_DATA, "%s: the gzip data are damaged, cut short or followed by other bytes",
                 file->name);
        file->in_member = code == Z_OK;
        if (!file->in_member)
            (void)inflateReset(unzip);
    }
    return wanted - unzip->avail_out;
}

static size_t copy_fully(byte_stream *file, char *out, size_t wanted) {
    unsigned ready = (unsigned)MIN(wanted, file->unzip.avail_in);
    memcpy(out, file->unzip.next_in, ready);
    file->unzip.next_in += ready;
    file->unzip.avail_in -= ready;
    return ready + read_fully(file, out + ready, wanted - ready);
}

bool read_bytes(byte_stream *file, GString *into, size_t wanted) {
    if (!file->started)
        start_reading(file);
    char *out = room_after(into, wanted);
    size_t got = file->is_gzip ? unzip_fully(file, out, wanted) : copy_fully(file, out, wanted);
    into->len += got;
    return got == wanted;
}

/* What is left of a plain file; a negative length for anything else. */
static file_part rest_of(const byte_stream *file) {
    struct stat status;
    if (file->is_gzip || fstat(file->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return (file_part){.length = -1};
    off_t start = lseek(file->descriptor, 0, SEEK_CUR);
    return (file_part){file->descriptor, start, status.st_size - start};
}

bool skip_bytes(byte_stream *file, size_t count) {
    if (file->unzip.avail_in == 0 && rest_of(file).length >= (off_t)count) {
        file->used += (off_t)count;
        return lseek(file->descriptor, (off_t)count, SEEK_CUR) >= 0;
    }
    GString *piece = g_string_new(NULL);
    for (; count > 0 && read_bytes(file, piece, MIN(count, (size_t)PIECE));
         g_string_truncate(piece, 0))
        count -= piece->len;
    g_string_free(piece, TRUE);
    return count == 0;
}

double bytes_used(const byte_stream *file) {
    return (double)(file->used - file->unzip.avail_in);
}

bool write_all(int descriptor, const GString *bytes) {
    for (size_t done = 0; done < bytes->len;) {
        ssize_t more = write(descriptor, bytes->str + done, bytes->len - done);
        if (more < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(more, 0);
    }
    return true;
}

static file_part copy_to_temporary_file(byte_stream *file, const GString *head) {
    char *path = formatted("%s/nearfit-XXXXXX", g_get_tmp_dir());
    file_part copy = {g_mkstemp(path), 0, (off_t)head->len};
    bool written = copy.descriptor >= 0 && unlink(path) == 0 && write_all(copy.descriptor, head);
    GString *piece = g_string_new(NULL);
    for (bool more = true; more && written; g_string_truncate(piece, 0)) {
        more = read_bytes(file, piece, PIECE);
        written = write_all(copy.descriptor, piece);
        copy.length += (off_t)piece->len;
    }
    if (!written)
        stop(BAD_DATA, "cannot copy %s to %s: %s; set TMPDIR to another folder", file->name,
             g_get_tmp_dir(), strerror(errno));
    g_string_free(piece, TRUE);
    return copy;
}

file_part make_seekable(byte_stream *file, const GString *head) {
    file_part rest = rest_of(file);
    if (rest.length < 0)
        return copy_to_temporary_file(file, head);
    return (file_part){dup(file->descriptor), rest.start - file->used, rest.length + file->used};
}

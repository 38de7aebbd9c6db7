#include "runtime/support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(Arena *arena, const char *path, size_t limit, Contents *contents, Error *error) {
    bool is_piped = strcmp(path, "-") == 0;
    FILE *stream = is_piped ? stdin : fopen(path, "rb");
    if (!stream)
        return fail_at(error, path, 0, "cannot open it: %s", strerror(errno));
    struct stat status;
    size_t expected = fstat(fileno(stream), &status) == 0 ? (size_t)status.st_size : 0;
    *contents = (Contents){};
    for (size_t capacity = expected + 4096; expected <= limit; capacity *= 2) {
        char *bytes = arena_allocate(arena, capacity + 1, 1);
        if (contents->length)
            memcpy(bytes, contents->bytes, contents->length);
        contents->bytes = bytes;
        contents->length += fread(bytes + contents->length, 1, capacity - contents->length, stream);
        expected = contents->length;
        if (contents->length < capacity)
            break;
    }
    int cause = ferror(stream) ? errno : 0;
    if (!is_piped)
        fclose(stream);
    if (cause)
        return fail_at(error, path, 0, "cannot read it: %s", strerror(cause));
    if (expected > limit)
        return fail_at(error, path, 0, "it is larger than the limit of %zu bytes", limit);
    return true;
}

static bool cannot_write(const char *path, int cause, Error *error) {
    return fail_at(error, path, 0, "cannot write it: %s",
                   cause == ENOENT ? "its folder does not exist" : strerror(cause));
}

// A device or a pipe, such as /dev/null, is written in place and never replaced.
static bool is_special(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool file_check_writable(const char *path, Error *error) {
    struct stat status;
    size_t length = strlen(path);
    if (length == 0 || path[length - 1] == '/' ||
        (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        return cannot_write(path, EISDIR, error);
    if (is_special(path))
        return true;
    NewFile trial;
    if (!new_file_open(&trial, path, false, error))
        return false;
    new_file_discard(&trial);
    return true;
}

bool new_file_open(NewFile *file, const char *path, bool executable, Error *error) {
    *file = (NewFile){.path = path};
    if (is_special(path)) {
        file->stream = fopen(path, "wb");
        return file->stream || cannot_write(path, errno, error);
    }
    file->destination = realpath(path, nullptr); // through a symbolic link, not over it
    const char *destination = file->destination ? file->destination : path;
    if (asprintf(&file->temporary, "%s.%ld.tmp", destination, (long)getpid()) < 0)
        out_of_memory();
    struct stat old;
    mode_t mode = executable ? 0777 : 0666;
    if (!executable && stat(path, &old) == 0)
        mode = old.st_mode & 0777; // a private file stays private
    unlink(file->temporary);
    int descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    file->stream = descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
    if (file->stream)
        return true;
    cannot_write(path, errno, error);
    new_file_discard(file);
    return false;
}

bool new_file_commit(NewFile *file, Error *error) {
    bool whole = fflush(file->stream) == 0 && !ferror(file->stream);
    if (whole && file->temporary)
        whole = fsync(fileno(file->stream)) == 0 &&
                rename(file->temporary, file->destination ? file->destination : file->path) == 0;
    if (!whole)
        cannot_write(file->path, errno, error);
    new_file_discard(file);
    return whole;
}

void new_file_discard(NewFile *file) {
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->destination);
    *file = (NewFile){};
}

bool file_write(const char *path, const void *bytes, size_t length, Error *error) {
    NewFile file;
    if (!new_file_open(&file, path, false, error))
        return false;
    fwrite(bytes, 1, length, file.stream);
    return new_file_commit(&file, error);
}

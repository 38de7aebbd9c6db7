#include "compiler/toolchain/folder.h"

#include "compiler/embedded.h"
#include "runtime/support/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool make_folders(Arena *arena, const char *path, mode_t mode, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) || fail_at(error, path, 0, "it is not a folder");
    const char *parent = dirname(arena_format(arena, "%s", path));
    if (strcmp(parent, path) != 0 && !make_folders(arena, parent, mode, error))
        return false;
    return mkdir(path, mode) == 0 || errno == EEXIST ||
           fail_at(error, path, 0, "cannot make the folder: %s", strerror(errno));
}

const char *make_temporary_folder(Arena *arena, const char *parent, Error *error) {
    if (!parent)
        parent = getenv("TMPDIR");
    char *path = arena_format(arena, "%s/bakeprop-XXXXXX", parent && *parent ? parent : P_tmpdir);
    if (mkdtemp(path))
        return path;
    fail_at(error, path, 0, "cannot make the folder: %s", strerror(errno));
    return nullptr;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    remove(path);
    return 0;
}

void remove_folder(const char *path) { nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

static bool visit_files(const char *path, bool sync, size_t *bytes) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = folder >= 0 ? fdopendir(folder) : nullptr;
    if (!listing)
        return false;
    bool well = true;
    for (const struct dirent *found; (found = readdir(listing));) {
        struct stat status;
        if (fstatat(folder, found->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode))
            continue;
        *bytes += (size_t)status.st_size;
        if (sync) {
            int file = openat(folder, found->d_name, O_RDONLY | O_CLOEXEC);
            well = file >= 0 && (fsync(file) | close(file)) == 0 && well;
        }
    }
    closedir(listing);
    return well;
}

size_t folder_bytes(const char *path) {
    size_t bytes = 0;
    visit_files(path, false, &bytes);
    return bytes;
}

bool sync_folder(const char *path) { return visit_files(path, true, &(size_t){0}); }

bool write_source(const char *path, const char *text, Error *error) {
    FILE *file = fopen(path, "wb");
    return (file && (fputs(text, file) == EOF) + (fclose(file) == EOF) == 0) ||
           fail_at(error, path, 0, "cannot write it: %s", strerror(errno));
}

bool write_embedded(Arena *arena, const char *folder, const char *prefix, Error *error) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (strncmp(file->path, prefix, strlen(prefix)) != 0)
            continue;
        const char *path = arena_format(arena, "%s/%s", folder, file->path);
        if (!make_folders(arena, dirname(arena_format(arena, "%s", path)), 0777, error) ||
            !write_source(path, file->text, error))
            return false;
    }
    return true;
}

// As in "// NAME, exported by bakeprop". A user's own file may well mention bakeprop in other ways.
static bool is_our_first_line(const char *text) {
    int matched = 0;
    (void)sscanf(text, "%*[/#] %*[A-Za-z0-9_], %*[a-z] by bakeprop%n", &matched);
    return matched > 0;
}

static bool may_replace(const char *path, Error *error) {
    FILE *file = fopen(path, "rb");
    char first_line[1024] = "";
    if (!file)
        return true;
    bool ours = !fgets(first_line, sizeof first_line, file) || is_our_first_line(first_line);
    fclose(file);
    if (ours)
        return true;
    fail_at(error, path, 0, "bakeprop did not write this file, and will not replace it");
    return with_hint(error, "move it away, or name another folder with -o");
}

bool write_generated(Arena *arena, const char *folder, const GeneratedFile *files, int count,
                     Error *error) {
    bool well = make_folders(arena, folder, 0777, error);
    for (int i = 0; i < count && well; i++)
        well = may_replace(arena_format(arena, "%s/%s", folder, files[i].name), error);
    for (int i = 0; i < count && well; i++)
        well = file_write(arena_format(arena, "%s/%s", folder, files[i].name), files[i].text,
                          strlen(files[i].text), error);
    return well;
}

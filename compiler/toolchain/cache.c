#include "compiler/toolchain/cache.h"

#include "compiler/toolchain/folder.h"
#include "runtime/support/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

constexpr int MOST_BYTES = 256 << 20;
constexpr int IN_USE_SECONDS = 600; // an entry this fresh may belong to a run that is going on

// A folder still without a key by then is a killed run's.
constexpr int ABANDONED_SECONDS = 24 * 3600;

// Code is loaded from here, so nobody else may be able to write to it. Null if that cannot be had.
static const char *private_root(Arena *arena) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!base || base[0] != '/')
        base = home && home[0] ? arena_format(arena, "%s/.cache", home) : nullptr;
    if (!base)
        return nullptr;
    const char *root = arena_format(arena, "%s/bakeprop", base);
    struct stat status;
    struct statvfs disk;
    bool usable = make_folders(arena, root, 0700, &(Error){}) && stat(root, &status) == 0 &&
                  status.st_uid == geteuid() && (status.st_mode & 077) == 0 &&
                  access(root, W_OK) == 0 && statvfs(root, &disk) == 0 &&
                  !(disk.f_flag & ST_NOEXEC);
    return usable ? root : nullptr;
}

static const char *key_path(Arena *arena, const char *folder) {
    return arena_format(arena, "%s/key", folder);
}

// The key is stored with the size of what was made, so an entry that has lost a file is no match.
static const char *sealed_key(Arena *arena, const char *key, size_t bytes) {
    return arena_format(arena, "%zu bytes\n%s", bytes, key);
}

static bool store_key(Arena *arena, const char *folder, const char *key) {
    const char *text = sealed_key(arena, key, folder_bytes(folder));
    return sync_folder(folder) &&
           file_write(key_path(arena, folder), text, strlen(text), &(Error){});
}

static bool holds_key(Arena *arena, const char *folder, const char *key) {
    Contents stored;
    utimensat(AT_FDCWD, folder, nullptr, 0);
    return file_read(arena, key_path(arena, folder), SIZE_MAX, &stored, &(Error){}) &&
           strcmp(stored.bytes, sealed_key(arena, key, folder_bytes(folder) - stored.length)) == 0;
}

typedef struct {
    const char *folder;
    time_t used;
    size_t bytes;
} Resident;

static int newest_first(const void *a, const void *b) {
    time_t first = ((const Resident *)a)->used, second = ((const Resident *)b)->used;
    return (first < second) - (first > second);
}

// An entry's key goes first, so that one that is half removed is never taken for whole.
static void evict(Arena *arena, const char *folder) {
    unlink(key_path(arena, folder));
    remove_folder(folder);
}

static void trim(Arena *arena, const char *root) {
    DIR *listing = opendir(root);
    if (!listing)
        return;
    Resident *residents = nullptr;
    int count = 0;
    for (const struct dirent *found; (found = readdir(listing));) {
        const char *folder = arena_format(arena, "%s/%s", root, found->d_name);
        struct stat status;
        if (found->d_name[0] != '.' && lstat(folder, &status) == 0)
            ARENA_PUSH(arena, residents, count,
                       (Resident){folder, status.st_mtime, folder_bytes(folder)});
    }
    closedir(listing);
    if (count)
        qsort(residents, count, sizeof *residents, newest_first);
    size_t bytes = 0;
    for (int i = 0; i < count; i++) {
        bytes += residents[i].bytes;
        time_t age = time(nullptr) - residents[i].used;
        if ((bytes > MOST_BYTES && age > IN_USE_SECONDS) ||
            (age > ABANDONED_SECONDS && access(key_path(arena, residents[i].folder), F_OK) != 0))
            evict(arena, residents[i].folder);
    }
}

static const char *place_of(Arena *arena, const char *root, const char *key) {
    size_t length = strlen(key);
    return arena_format(arena, "%s/%08lx-%zx", root, crc32_z(0, (const Bytef *)key, length),
                        length);
}

static bool find_under(Arena *arena, const char *root, const char *key, CacheEntry *entry) {
    *entry = (CacheEntry){root ? place_of(arena, root, key) : nullptr, false};
    return root && holds_key(arena, entry->folder, key);
}

bool cache_find(Arena *arena, const char *key, CacheEntry *entry) {
    return find_under(arena, private_root(arena), key, entry);
}

bool cache_obtain(Arena *arena, const char *key,
                  bool (*make)(const char *folder, void *context, Error *error), void *context,
                  CacheEntry *entry, Error *error) {
    const char *root = private_root(arena);
    if (find_under(arena, root, key, entry))
        return true;

    const char *place = entry->folder;
    *entry = (CacheEntry){make_temporary_folder(arena, root, error), true};
    if (!entry->folder)
        return false;
    if (!make(entry->folder, context, error)) {
        cache_release(entry);
        return false;
    }
    if (!root || !store_key(arena, entry->folder, key))
        return true;
    if (access(place, F_OK) == 0 && !holds_key(arena, place, key))
        evict(arena, place);
    if (rename(entry->folder, place) == 0) // or else another run was first
        *entry = (CacheEntry){place, false};
    trim(arena, root);
    return true;
}

void cache_release(const CacheEntry *entry) {
    if (entry->is_temporary)
        remove_folder(entry->folder);
}

/* assetdb: the C interface. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Errors     A call that can fail returns an assetdb_status. On anything but ASSETDB_OK,
 *            assetdb_last_error() has the message, and the call's `out` is set to NULL. A NULL
 *            where none is allowed gives ASSETDB_INVALID. No Rust panic crosses this interface.
 * Text       UTF-8, ending in NUL. Arguments are copied, and need not outlive the call. An `asset`
 *            argument is a path from the project root, or a GUID in any spelling.
 * Ownership  What comes through `out` is yours, with all that it points to. Give it back once, to
 *            the function named beside its type; each of those accepts NULL. Results are read-only
 *            and stay valid after the handle that they came from is closed.
 * Threads    Any number of threads may use a handle at once. Closing it, and assetdb_pack_mount,
 *            must not overlap with another call on it. The library never calls back into you.
 * Growth     Later releases may add status codes, values of `kind`, `type`, `code` and `status`, and
 *            fields at the end of a struct. So allow for values that you do not know, and never
 *            allocate or copy one of these structs yourself.
 */

#ifndef ASSETDB_H
#define ASSETDB_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef enum assetdb_status {
    ASSETDB_OK = 0,
    ASSETDB_NOT_FOUND = 1,     /* No asset has this path or GUID. */
    ASSETDB_NOT_INDEXED = 2,   /* No pass has finished yet, so the catalog cannot say. */
    ASSETDB_NO_PROJECT = 3,    /* The folder is not in a project. */
    ASSETDB_INVALID = 4,       /* An argument makes no sense. */
    ASSETDB_REFUSED = 5,       /* Understood, and turned down. */
    ASSETDB_IMPORT_FAILED = 6, /* The asset cannot be cooked. */
    ASSETDB_CONFIG = 7,        /* Assets.toml or .ghostignore cannot be used. */
    ASSETDB_IO = 8,            /* The system, SQLite or git failed. */
    ASSETDB_CORRUPT = 9,       /* A stored file is damaged. */
    ASSETDB_TOO_NEW = 10,      /* A stored file was written by a later release. */
    ASSETDB_CANCELLED = 11,    /* The work was stopped; what was finished is kept. */
    ASSETDB_INTERNAL = 12,     /* A bug in assetdb. */
    /* Never returned. It makes the type 32 bits wide, so that later codes fit. */
    ASSETDB_STATUS_MAX_ENUM = 0x7FFFFFFF
} assetdb_status;

/* The release, such as "0.1.0". Never freed. */
const char *assetdb_version(void);

/* The message of this thread's last failed call, or "". Valid until the next call fails on it. */
const char *assetdb_last_error(void);

/* ---- Projects ---- */

typedef struct assetdb_project assetdb_project; /* assetdb_close */

/* Opens the project at or above `dir`, and answers from its stored catalog at once. `library` is
 * where to keep the catalog and artifacts, or NULL for the usual place. */
assetdb_status assetdb_open(const char *dir, const char *library, assetdb_project **out);
void assetdb_close(assetdb_project *project);

typedef struct assetdb_problem {
    const char *code;     /* Such as "missing-reference". */
    const char *severity; /* "error" or "warning". */
    const char *path;
    const char *message; /* The cause on the first line; then the remedy. */
    uint32_t line;       /* From 1; 0 if unknown. */
} assetdb_problem;

typedef struct assetdb_report { /* assetdb_report_free */
    uint64_t assets;
    uint64_t added;
    uint64_t modified;
    uint64_t moved;
    uint64_t removed;
    uint64_t imported;
    uint64_t from_cache;
    uint64_t failed;
    const assetdb_problem *const *problems; /* All that stand, old and new. */
    size_t problem_count;
} assetdb_report;

#define ASSETDB_SYNC_NO_IMPORT 1u /* Update the catalog, but cook nothing. */
#define ASSETDB_SYNC_REHASH 2u    /* Read every source again, trusting no timestamp. */

/* Finds what changed, then imports it. A bad asset is a problem in the report, not a failure. */
assetdb_status assetdb_sync(const assetdb_project *project, uint32_t flags, assetdb_report **out);
/* Brings the catalog up to date. It cooks nothing, and writes only in the library. Of the
 * problems that stand, its report lists only the files that could not be read. */
assetdb_status assetdb_refresh(const assetdb_project *project, assetdb_report **out);
void assetdb_report_free(assetdb_report *report);

/* Makes each assetdb_sync that is now running on this handle return ASSETDB_CANCELLED. */
assetdb_status assetdb_cancel(const assetdb_project *project);
/* How many of the imports under way are done, and how many there are. */
assetdb_status assetdb_progress(const assetdb_project *project, uint64_t *done, uint64_t *total);

/* ---- Assets ---- */

typedef struct assetdb_asset { /* assetdb_asset_free, unless it is in a list */
    const char *guid;          /* As the project's engine spells it. */
    const char *path;          /* From the project root, with '/'. */
    const char *type;          /* Such as "texture". */
    const char *handler;
    const char *hash;   /* The BLAKE3 of the source, in hex. */
    const char *status; /* "new", "stale", "up-to-date" or "failed". */
    const char *const *labels;
    size_t label_count;
    uint64_t size;           /* Of the source, in bytes. */
    uint32_t guid_is_stable; /* 1 if the GUID is on disk, and so is safe to store. */
} assetdb_asset;

typedef struct assetdb_list { /* assetdb_list_free */
    const assetdb_asset *const *assets;
    size_t count;
} assetdb_list;

/* Looks up a GUID or a path. A sub-asset's GUID gives its parent. */
assetdb_status assetdb_find(const assetdb_project *project, const char *asset, assetdb_asset **out);
/* Like assetdb_find, but first catalogues a file that was just written, and saves its GUID.
 * It gives ASSETDB_REFUSED rather than a GUID that may still change. */
assetdb_status assetdb_ensure(const assetdb_project *project, const char *path, assetdb_asset **out);
void assetdb_asset_free(assetdb_asset *asset);

#define ASSETDB_RECURSIVE 1u /* Follow references all the way. */

/* What an asset needs, and what depends on it; both by path. */
assetdb_status assetdb_deps(const assetdb_project *project, const char *asset, uint32_t flags, assetdb_list **out);
assetdb_status assetdb_users(const assetdb_project *project, const char *asset, uint32_t flags, assetdb_list **out);
/* At most `limit` matches from `offset` on, best first. An empty query matches every asset. */
assetdb_status assetdb_search(const assetdb_project *project, const char *query, size_t offset, size_t limit,
                              assetdb_list **out);
void assetdb_list_free(assetdb_list *list);

/* All that is known about an asset, as the JSON of `assetdb info`, without a thumbnail. */
assetdb_status assetdb_info_json(const assetdb_project *project, const char *asset, char **out);
void assetdb_string_free(char *string);

/* Edit the asset's sidecar, keeping its comments and order. */
assetdb_status assetdb_add_label(const assetdb_project *project, const char *asset, const char *label);
assetdb_status assetdb_remove_label(const assetdb_project *project, const char *asset, const char *label);

/* ---- Watching ---- */

typedef struct assetdb_watcher assetdb_watcher; /* assetdb_watcher_close */

typedef struct assetdb_event { /* assetdb_event_free */
    /* "ready", "added", "modified", "moved", "removed", "imported" or "failed"; "reset" if events
     * were lost, so that you must ask afresh; "notice" for a remark by the watcher itself. */
    const char *kind;
    const char *guid;              /* NULL for "ready", "reset" and "notice". */
    const char *path;              /* Likewise. */
    const char *old_path;          /* NULL except for "moved". */
    const char *message;           /* NULL except for "notice". */
    const char *const *dependents; /* The GUIDs of the assets to reload with it. */
    size_t dependent_count;
    uint64_t seq; /* Grows with each event; 0 for "notice". */
} assetdb_event;

/* Keeps syncing in the background; `flags` is 0 or ASSETDB_SYNC_NO_IMPORT. With a `poll_ms` above 0
 * it looks for changes at that interval, for network drives that report none. The watcher may
 * outlive `project`. */
assetdb_status assetdb_watch(const assetdb_project *project, uint32_t flags, uint32_t poll_ms, assetdb_watcher **out);
/* Takes the next event, waiting up to `timeout_ms`; 0 never blocks. With none, `*out` is NULL. */
assetdb_status assetdb_next_event(const assetdb_watcher *watcher, uint32_t timeout_ms, assetdb_event **out);
void assetdb_event_free(assetdb_event *event);
/* Stops the background work, and waits for it. */
void assetdb_watcher_close(assetdb_watcher *watcher);

/* ---- Cooked data ---- */

typedef struct assetdb_payload { /* assetdb_payload_free */
    const char *type;            /* The container, such as "ktx2", "glb", "wav" or "spv". */
    const uint8_t *data;
    size_t size;
} assetdb_payload;

/* An asset's cooked payload, or its source if it has no cook step. A stale asset is cooked first.
 * `variant` is NULL for the default one. */
assetdb_status assetdb_read(const assetdb_project *project, const char *asset, const char *variant,
                            assetdb_payload **out);
void assetdb_payload_free(assetdb_payload *payload);

/* ---- Packs ---- */

typedef struct assetdb_pack assetdb_pack; /* assetdb_pack_close */

typedef struct assetdb_entry { /* assetdb_entry_free */
    const char *guid;
    const char *path;
    const char *type;
    const char *const *labels;
    size_t label_count;
    const char *const *dependencies; /* The GUIDs that it needs at run time. */
    size_t dependency_count;
    const char *const *variants;
    size_t variant_count;
} assetdb_entry;

/* Opens the folder that `assetdb pack` wrote. No project is needed. */
assetdb_status assetdb_pack_open(const char *dir, assetdb_pack **out);
/* Lays a patch or another pack over it. */
assetdb_status assetdb_pack_mount(assetdb_pack *pack, const char *dir);
assetdb_status assetdb_pack_find(const assetdb_pack *pack, const char *asset, assetdb_entry **out);
void assetdb_entry_free(assetdb_entry *entry);
/* A verified payload; not copied, unless it is compressed. `variant` is NULL for the default one. */
assetdb_status assetdb_pack_read(const assetdb_pack *pack, const char *asset, const char *variant,
                                 assetdb_payload **out);
void assetdb_pack_close(assetdb_pack *pack);

#ifdef __cplusplus
}
#endif

#endif /* ASSETDB_H */

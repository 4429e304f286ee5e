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

/* The release, such as "0.2.0". Never freed. */
const char *assetdb_version(void);

/* The message of this thread's last failed call, or "". Valid until the next call fails on it. */
const char *assetdb_last_error(void);
/* The same failure as the HTTP API's error document, or "". It has "suggestions" for a mistyped
 * path, and "blockers": the files that stand in the way of an edit, each with its line. */
const char *assetdb_last_error_json(void);

/* ---- Projects ---- */

typedef struct assetdb_project assetdb_project; /* assetdb_close */

/* Opens the project at or above `dir`, and answers from its stored catalog at once. `library` is
 * where to keep the catalog and artifacts, or NULL for the usual place. */
assetdb_status assetdb_open(const char *dir, const char *library, assetdb_project **out);

#define ASSETDB_OPEN_WRITE 1u /* Let edits change a Unity or Godot project. Any other can always be edited. */

assetdb_status assetdb_open_with(const char *dir, const char *library, uint32_t flags, assetdb_project **out);
void assetdb_close(assetdb_project *project);

typedef struct assetdb_problem {
    const char *code;     /* Such as "missing-reference". */
    const char *severity; /* "error" or "warning". */
    const char *path;
    const char *message; /* The cause on the first line; then the remedy. */
    uint32_t line;       /* From 1; 0 if unknown. */
    const char *target;  /* The reference or GUID that it is about, or NULL. */
} assetdb_problem;

typedef struct assetdb_problem_list { /* assetdb_problem_list_free */
    const assetdb_problem *const *problems;
    size_t count;
} assetdb_problem_list;

/* Every problem that stands, by path. */
assetdb_status assetdb_problems(const assetdb_project *project, assetdb_problem_list **out);
void assetdb_problem_list_free(assetdb_problem_list *list);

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
/* Cooks assets again, even if nothing has changed. A failure is a problem in the report. */
assetdb_status assetdb_reimport(const assetdb_project *project, const char *const *assets, size_t count,
                                assetdb_report **out);
void assetdb_report_free(assetdb_report *report);

#define ASSETDB_CACHE_READ_ONLY 1u /* Download, but never upload. */

/* These three choose how the syncs, reimports, watchers and requests that start later on this
 * handle cook. An unknown variant or a malformed address makes those give ASSETDB_INVALID. */

/* The number of threads; 0, the default, is one for each core. */
assetdb_status assetdb_set_jobs(const assetdb_project *project, uint32_t jobs);
/* The variants to cook besides the default one. */
assetdb_status assetdb_set_variants(const assetdb_project *project, const char *const *variants, size_t count);
/* The team cache: a file://, http(s):// or s3:// address, or NULL for none. Until this is called,
 * the environment variables ASSETDB_CACHE and ASSETDB_CACHE_READ_ONLY say. */
assetdb_status assetdb_set_cache(const assetdb_project *project, const char *url, uint32_t flags);

/* Makes each sync or reimport that is now running on this handle return ASSETDB_CANCELLED. */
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
    const char *const *warnings; /* For a search: one for each filter that names nothing in the project. */
    size_t warning_count;
} assetdb_list;

/* Looks up a GUID or a path. A sub-asset's GUID gives its parent. */
assetdb_status assetdb_find(const assetdb_project *project, const char *asset, assetdb_asset **out);
/* Like assetdb_find, but first catalogues a file that was just written, and saves its GUID.
 * It gives ASSETDB_REFUSED rather than a GUID that may still change. */
assetdb_status assetdb_ensure(const assetdb_project *project, const char *path, assetdb_asset **out);
void assetdb_asset_free(assetdb_asset *asset);

#define ASSETDB_RECURSIVE 1u /* Follow references, or folders, all the way. */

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

/* ---- Folders ---- */

typedef struct assetdb_folder {
    const char *path;
    uint64_t assets;      /* How many lie anywhere below it. */
    uint64_t size;        /* Their source bytes. */
    uint32_t has_folders; /* 1 if it has folders to list. */
} assetdb_folder;

typedef struct assetdb_listing {          /* assetdb_listing_free */
    const assetdb_folder *const *folders; /* All that are directly in it and hold an asset, by name. */
    size_t folder_count;
    const assetdb_asset *const *assets;
    size_t asset_count;
    uint64_t total; /* The assets on all pages. */
    uint64_t seq;   /* Events up to this number are in the listing already. */
} assetdb_listing;

#define ASSETDB_BY_NAME 2u
#define ASSETDB_BY_TYPE 4u
#define ASSETDB_BY_SIZE 8u /* Largest first. */

/* At most `limit` of the assets in a folder, from `offset` on; "" is the project root. They are by
 * path, unless `flags` has an order. With ASSETDB_RECURSIVE, those of the folders below count too. */
assetdb_status assetdb_list_folder(const assetdb_project *project, const char *folder, uint32_t flags, size_t offset,
                                   size_t limit, assetdb_listing **out);
void assetdb_listing_free(assetdb_listing *listing);

/* ---- Import settings ---- */

/* A value is text: "true", "1024" or "BC7"; or, for a list, a JSON array of strings. */
typedef struct assetdb_setting {
    const char *name;
    const char *kind; /* "bool", "integer", "number", "choice", "text" or "list". */
    const char *help;
    const char *value;  /* The one in effect. */
    const char *source; /* Who chose it, such as "default", "rule GLOB" or "sidecar". */
    const char *default_value;
    const char *const *choices; /* For "choice". */
    size_t choice_count;
    double min; /* For "integer" and "number". */
    double max;
} assetdb_setting;

typedef struct assetdb_setting_list { /* assetdb_setting_list_free */
    const assetdb_setting *const *settings;
    size_t count;
} assetdb_setting_list;

/* The settings that an asset's handler accepts. `variant` is NULL for the default one. */
assetdb_status assetdb_settings(const assetdb_project *project, const char *asset, const char *variant,
                                assetdb_setting_list **out);
void assetdb_setting_list_free(assetdb_setting_list *list);
/* Writes a setting into the sidecar, or with a NULL `value` takes it out. A watcher or the next sync
 * cooks the asset. A bad name or value gives ASSETDB_REFUSED, with the good ones in the message. */
assetdb_status assetdb_set_setting(const assetdb_project *project, const char *asset, const char *variant,
                                   const char *name, const char *value);

/* ---- Edits ---- */

typedef struct assetdb_step {
    const char *kind;   /* Such as "moved", "copied", "removed", or "repaired" for rewritten references. */
    const char *path;   /* Where the file or folder is afterwards. */
    const char *detail; /* For a move or a copy, where from; otherwise a remark, or NULL. */
} assetdb_step;

typedef struct assetdb_edit { /* assetdb_edit_free */
    const assetdb_step *const *steps;
    size_t step_count;
    const assetdb_asset *const *assets; /* Those that were moved, made or changed. */
    size_t asset_count;
    /* An error is a part that could not be done; a warning is left for a person to fix. */
    const assetdb_problem *const *problems;
    size_t problem_count;
    const char *diff; /* NULL unless it was asked for. */
} assetdb_edit;

#define ASSETDB_EDIT_DRY_RUN 1u /* List the steps, but take none. */
#define ASSETDB_EDIT_FORCE 2u   /* Go on in spite of any blocker but a taken path. */
#define ASSETDB_EDIT_DIFF 4u    /* Only with a dry run: give the changes to text as a unified diff. */

/* No edit overwrites a file, and each is in the catalog when it returns. `assets` may name folders. */

/* Makes an asset of `size` bytes, with a random GUID. Missing folders are made. */
assetdb_status assetdb_create(const assetdb_project *project, const char *path, const void *data, size_t size,
                              assetdb_asset **out);
/* Moves or renames, keeping every GUID and rewriting references by path. The assets go into `to` if
 * that is a folder, ends in a slash, or has to take several. */
assetdb_status assetdb_move(const assetdb_project *project, const char *const *assets, size_t count, const char *to,
                            uint32_t flags, assetdb_edit **out);
/* Likewise, but copies. Each copy has a random GUID, and its original's settings and labels. */
assetdb_status assetdb_copy(const assetdb_project *project, const char *const *assets, size_t count, const char *to,
                            uint32_t flags, assetdb_edit **out);
/* Deletes them, or gives ASSETDB_REFUSED while anything that stays may use one. */
assetdb_status assetdb_remove(const assetdb_project *project, const char *const *assets, size_t count, uint32_t flags,
                              assetdb_edit **out);
/* Points every reference to the asset `from` at the asset `to`. */
assetdb_status assetdb_replace(const assetdb_project *project, const char *from, const char *to, uint32_t flags,
                               assetdb_edit **out);
void assetdb_edit_free(assetdb_edit *edit);

/* ---- Any other operation ---- */

typedef struct assetdb_response { /* assetdb_response_free */
    const char *type;             /* "application/json", unless a file was asked for; "" with no body. */
    const char *body;             /* A NUL follows it. */
    size_t size;
    uint64_t total; /* For a page of a list, the list's length; UINT64_MAX if that is unknown. */
} assetdb_response;

/* Answers as the HTTP API would, with no server: ("GET", "/unused?limit=50", NULL). `body` is JSON,
 * or NULL for "{}". A space or a letter beyond ASCII needs no escape in `path`; a '%', '&' or '+' that
 * is meant as text does. "/events" gives ASSETDB_INVALID, and a library that was built without the
 * feature `server` gives ASSETDB_REFUSED. */
assetdb_status assetdb_request(const assetdb_project *project, const char *method, const char *path, const char *body,
                               assetdb_response **out);
void assetdb_response_free(assetdb_response *response);

/* ---- Watching ---- */

typedef struct assetdb_watcher assetdb_watcher; /* assetdb_watcher_close */

typedef struct assetdb_event { /* assetdb_event_free */
    /* "ready", "added", "modified", "moved", "removed", "imported" or "failed"; "reset" if events
     * were lost, so that you must ask afresh; "notice" for a remark by the watcher itself. */
    const char *kind;
    const char *guid;              /* NULL for "ready", "reset" and "notice". */
    const char *path;              /* Likewise. */
    const char *old_path;          /* NULL except for "moved". */
    const char *message;           /* NULL except for "notice", and for "failed": the cause. */
    const char *const *dependents; /* The GUIDs of the assets to reload with it. */
    size_t dependent_count;
    uint64_t seq;        /* Grows with each event; 0 for "notice". */
    const char *variant; /* For "imported" and "failed"; NULL for the default one. */
} assetdb_event;

#define ASSETDB_WATCH_NO_SIDECARS 4u /* Leave writing sidecars to assetdb_sync and to edits. */

/* Keeps syncing in the background; `flags` may have that and ASSETDB_SYNC_NO_IMPORT. With a `poll_ms`
 * above 0 it looks for changes at that interval, for network drives that report none. The watcher
 * may outlive `project`. */
assetdb_status assetdb_watch(const assetdb_project *project, uint32_t flags, uint32_t poll_ms, assetdb_watcher **out);
/* Waits up to `timeout_ms` for the first full sync, and sets `is_ready` to 1 if that is over. It takes no event. */
assetdb_status assetdb_wait_until_ready(const assetdb_watcher *watcher, uint32_t timeout_ms, uint32_t *is_ready);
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
/* A PNG of at most 256 pixels a side, drawn now if need be. If the asset has no image, `*out` is NULL. */
assetdb_status assetdb_thumbnail(const assetdb_project *project, const char *asset, assetdb_payload **out);
void assetdb_payload_free(assetdb_payload *payload);

/* ---- Packs ---- */

typedef struct assetdb_pack assetdb_pack; /* assetdb_pack_close */

typedef struct assetdb_entry { /* assetdb_entry_free, unless it is in a list */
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

typedef struct assetdb_entry_list { /* assetdb_entry_list_free */
    const assetdb_entry *const *entries;
    size_t count;
} assetdb_entry_list;

/* Opens the folder that `assetdb pack` wrote. No project is needed. */
assetdb_status assetdb_pack_open(const char *dir, assetdb_pack **out);
/* Lays a patch or another pack over it. */
assetdb_status assetdb_pack_mount(assetdb_pack *pack, const char *dir);
assetdb_status assetdb_pack_find(const assetdb_pack *pack, const char *asset, assetdb_entry **out);
void assetdb_entry_free(assetdb_entry *entry);
/* Every asset, by path, as the mounted patches leave it. */
assetdb_status assetdb_pack_entries(const assetdb_pack *pack, assetdb_entry_list **out);
void assetdb_entry_list_free(assetdb_entry_list *list);
/* A verified payload; not copied, unless it is compressed. `variant` is NULL for the default one. */
assetdb_status assetdb_pack_read(const assetdb_pack *pack, const char *asset, const char *variant,
                                 assetdb_payload **out);
void assetdb_pack_close(assetdb_pack *pack);

#ifdef __cplusplus
}
#endif

#endif /* ASSETDB_H */

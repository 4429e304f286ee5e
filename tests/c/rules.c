/* The header's promises that the examples never put to the test: wrong arguments, failures, and
 * results that outlive their handle. CI runs this under valgrind.
 *
 *     rules EMPTY_PROJECT PACK
 */

#include <assetdb.h>

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(status, call) expect(ASSETDB_##status, call, #call)

static void expect(assetdb_status wanted, assetdb_status found, const char *call) {
    if (found != wanted) {
        fprintf(stderr, "%s gave %d, not %d: %s\n", call, (int)found, (int)wanted, assetdb_last_error());
        exit(EXIT_FAILURE);
    }
}

static void save(const char *root, const char *path, const char *text) {
    char name[4096];
    snprintf(name, sizeof name, "%s/%s", root, path);
    FILE *file = fopen(name, "w");
    if (file == NULL || fputs(text, file) < 0 || fclose(file) != 0) {
        perror(name);
        exit(EXIT_FAILURE);
    }
}

static void wrong_arguments_are_refused(const assetdb_project *project) {
    static assetdb_list sentinel;
    assetdb_list *list = &sentinel;
    EXPECT(INVALID, assetdb_search(NULL, "a", 0, 1, &list));
    assert(list == NULL && strstr(assetdb_last_error(), "project") != NULL);
    EXPECT(INVALID, assetdb_search(project, NULL, 0, 1, &list));
    EXPECT(INVALID, assetdb_search(project, "a", 0, 1, NULL));
    EXPECT(INVALID, assetdb_search(project, "\xff", 0, 1, &list));
    EXPECT(INVALID, assetdb_search(project, "type:picture", 0, 1, &list));
    EXPECT(INVALID, assetdb_deps(project, "Assets/a.txt", 64, &list));
    EXPECT(INVALID, assetdb_progress(project, NULL, NULL));
    assetdb_watcher *watcher = NULL;
    EXPECT(INVALID, assetdb_watch(project, ASSETDB_SYNC_REHASH, 0, &watcher));
    EXPECT(NOT_INDEXED, assetdb_search(project, "a", 0, 1, &list));

    assetdb_list_free(NULL);
    assetdb_watcher_close(NULL);
    assetdb_close(NULL);
}

static void a_bad_asset_is_a_problem_and_not_a_failure(const assetdb_project *project, const char *root) {
    assetdb_report *report = NULL;
    assetdb_payload *payload = NULL;
    uint64_t done = 1;
    uint64_t total = 1;
    save(root, "Assets/broken.png", "not a picture");

    /* With no sync running, this stops no later one. */
    EXPECT(OK, assetdb_cancel(project));
    EXPECT(OK, assetdb_sync(project, ASSETDB_SYNC_REHASH, &report));
    assert(report->problem_count == 1 && strcmp(report->problems[0]->code, "import-failed") == 0);
    assetdb_report_free(report);
    EXPECT(OK, assetdb_progress(project, &done, &total));
    assert(done == 0 && total == 0);
    EXPECT(IMPORT_FAILED, assetdb_read(project, "Assets/broken.png", NULL, &payload));
}

static void results_outlive_their_project(assetdb_project *project, const char *root) {
    assetdb_asset *note = NULL;
    assetdb_report *report = NULL;
    assetdb_list *deps = NULL;
    assetdb_payload *payload = NULL;
    char scene[64];
    save(root, "Assets/note.txt", "hello");
    EXPECT(OK, assetdb_ensure(project, "Assets/note.txt", &note));
    snprintf(scene, sizeof scene, "note: %s\n", note->guid);
    save(root, "Assets/level.scene", scene);
    EXPECT(OK, assetdb_refresh(project, &report));
    EXPECT(OK, assetdb_deps(project, "Assets/level.scene", 0, &deps));
    EXPECT(OK, assetdb_read(project, note->guid, NULL, &payload));

    assetdb_close(project);

    assert(report->added == 1 && deps->count == 1 && strcmp(deps->assets[0]->guid, note->guid) == 0);
    assert(payload->size == 5 && memcmp(payload->data, "hello", 5) == 0);
    assetdb_asset_free(note);
    assetdb_report_free(report);
    assetdb_list_free(deps);
    assetdb_payload_free(payload);
}

static void a_payload_outlives_its_pack(const char *dir, const char *not_a_pack) {
    assetdb_pack *pack = NULL;
    assetdb_entry *entry = NULL;
    assetdb_payload *payload = NULL;
    EXPECT(OK, assetdb_pack_open(dir, &pack));
    EXPECT(IO, assetdb_pack_mount(pack, not_a_pack));
    EXPECT(OK, assetdb_pack_mount(pack, dir));
    EXPECT(NOT_FOUND, assetdb_pack_find(pack, "Assets/nothing.png", &entry));
    EXPECT(INVALID, assetdb_pack_read(pack, "Assets/UI/heart.png", "unheard-of", &payload));
    EXPECT(OK, assetdb_pack_read(pack, "Assets/UI/heart.png", NULL, &payload));

    assetdb_pack_close(pack);

    assert(strcmp(payload->type, "ktx2") == 0 && memcmp(payload->data + 1, "KTX 20", 6) == 0);
    assetdb_payload_free(payload);
}

int main(int argc, char **argv) {
    assetdb_project *project = NULL;
    if (argc != 3) {
        return EXIT_FAILURE;
    }
    EXPECT(NO_PROJECT, assetdb_open(argv[2], NULL, &project));
    EXPECT(OK, assetdb_open(argv[1], NULL, &project));
    wrong_arguments_are_refused(project);
    a_bad_asset_is_a_problem_and_not_a_failure(project, argv[1]);
    results_outlive_their_project(project, argv[1]);
    a_payload_outlives_its_pack(argv[2], argv[1]);
    return EXIT_SUCCESS;
}

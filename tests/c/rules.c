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

#define PATIENCE_MS 120000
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
    EXPECT(INVALID, assetdb_search(project, "size>big", 0, 1, &list));
    EXPECT(INVALID, assetdb_deps(project, "Assets/a.txt", 64, &list));
    EXPECT(INVALID, assetdb_progress(project, NULL, NULL));
    assetdb_watcher *watcher = NULL;
    EXPECT(INVALID, assetdb_watch(project, ASSETDB_SYNC_REHASH, 0, &watcher));
    EXPECT(NOT_INDEXED, assetdb_search(project, "a", 0, 1, &list));

    const char *none[] = {NULL};
    assetdb_asset *asset = NULL;
    assetdb_edit *edit = NULL;
    assetdb_listing *listing = NULL;
    assetdb_response *response = NULL;
    EXPECT(INVALID, assetdb_remove(project, NULL, 0, 0, &edit));
    EXPECT(INVALID, assetdb_remove(project, NULL, 1, 0, &edit));
    EXPECT(INVALID, assetdb_move(project, none, 1, "Assets/b.txt", 0, &edit));
    EXPECT(INVALID, assetdb_create(project, "Assets/a.txt", NULL, 1, &asset));
    EXPECT(INVALID, assetdb_create(project, "Assets/Folder/", NULL, 0, &asset));
    EXPECT(INVALID, assetdb_list_folder(project, "", ASSETDB_BY_NAME | ASSETDB_BY_SIZE, 0, 1, &listing));
    EXPECT(INVALID, assetdb_request(project, "NO METHOD", "/health", NULL, &response));
    EXPECT(INVALID, assetdb_request(project, "POST", "/mv", "{", &response));
    EXPECT(INVALID, assetdb_request(project, "GET", "/events", NULL, &response));
    EXPECT(NOT_FOUND, assetdb_request(project, "GET", "/nowhere", NULL, &response));
    EXPECT(NOT_INDEXED, assetdb_request(project, "GET", "/api/v1/search", NULL, &response));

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

static void a_bad_setting_in_a_saved_sidecar_gives_a_failed_event(const assetdb_project *project, const char *root) {
    assetdb_watcher *watcher = NULL;
    assetdb_event *event = NULL;
    assetdb_asset *asset = NULL;
    uint32_t is_ready = 0;
    char sidecar[128];
    EXPECT(OK, assetdb_find(project, "Assets/broken.png", &asset));
    EXPECT(OK, assetdb_watch(project, 0, 0, &watcher));
    EXPECT(OK, assetdb_wait_until_ready(watcher, PATIENCE_MS, &is_ready));
    snprintf(sidecar, sizeof sidecar, "guid: %s\nsettings:\n  maxSize: huge\n", asset->guid);
    save(root, "Assets/broken.png.gmeta", sidecar);

    do {
        assetdb_event_free(event);
        EXPECT(OK, assetdb_next_event(watcher, PATIENCE_MS, &event));
        assert(event != NULL);
    } while (strcmp(event->kind, "failed") != 0);

    assert(is_ready == 1 && strstr(event->message, "maxSize") != NULL);
    assetdb_event_free(event);
    assetdb_asset_free(asset);
    assetdb_watcher_close(watcher);
}

static void an_asset_that_is_made_again_has_a_new_guid(const assetdb_project *project) {
    const char *path[] = {"Assets/empty.txt"};
    assetdb_asset *made[2] = {NULL, NULL};
    assetdb_edit *edit = NULL;
    EXPECT(OK, assetdb_create(project, path[0], NULL, 0, &made[0]));
    EXPECT(REFUSED, assetdb_create(project, path[0], "x", 1, &made[1]));
    EXPECT(INVALID, assetdb_remove(project, path, 1, ASSETDB_EDIT_DIFF, &edit));
    EXPECT(OK, assetdb_remove(project, path, 1, 0, &edit));
    EXPECT(OK, assetdb_create(project, path[0], NULL, 0, &made[1]));

    assert(made[0]->guid_is_stable == 1 && strcmp(made[0]->guid, made[1]->guid) != 0);
    assetdb_asset_free(made[0]);
    assetdb_asset_free(made[1]);
    assetdb_edit_free(edit);
}

static void a_list_keeps_the_commas_in_its_items(const assetdb_project *project) {
    const char *defines = "[\"FOG\",\"TINT=vec3(1, 0, 0)\"]";
    assetdb_asset *shader = NULL;
    assetdb_setting_list *list = NULL;
    size_t at = 0;
    EXPECT(OK, assetdb_create(project, "Assets/empty.wgsl", NULL, 0, &shader));
    EXPECT(INVALID, assetdb_set_setting(project, shader->guid, NULL, "defines", "[FOG"));
    EXPECT(OK, assetdb_set_setting(project, shader->guid, NULL, "defines", defines));
    EXPECT(OK, assetdb_settings(project, shader->guid, NULL, &list));

    while (at < list->count && strcmp(list->settings[at]->name, "defines") != 0) {
        ++at;
    }
    assert(at < list->count && strcmp(list->settings[at]->value, defines) == 0);
    assetdb_setting_list_free(list);
    assetdb_asset_free(shader);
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
    a_bad_setting_in_a_saved_sidecar_gives_a_failed_event(project, argv[1]);
    an_asset_that_is_made_again_has_a_new_guid(project);
    a_list_keeps_the_commas_in_its_items(project);
    results_outlive_their_project(project, argv[1]);
    a_payload_outlives_its_pack(argv[2], argv[1]);
    return EXIT_SUCCESS;
}

// A tour of the C interface from C++: sync, search, references, labels, events and cooked data.
//
//     tour PROJECT [PACK]
//
// It adds the label "toured" to one texture, and takes it off again.

#include <assetdb.h>

#include <cstdlib>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace {

constexpr uint32_t patience_ms = 120'000;

void check(assetdb_status status) {
    if (status != ASSETDB_OK) {
        throw std::runtime_error(assetdb_last_error());
    }
}

template <typename T> using Owned = std::unique_ptr<T, void (*)(T *)>;

// Calls a function whose last parameter is `out`, and takes ownership of the result.
template <typename T, typename Function, typename... Arguments>
Owned<T> own(void (*release)(T *), Function function, Arguments... arguments) {
    T *result = nullptr;
    check(function(arguments..., &result));
    return {result, release};
}

void sync_project(const assetdb_project *project) {
    const auto report = own(assetdb_report_free, assetdb_sync, project, 0U);
    std::cout << report->assets << " assets, " << report->imported << " imported\n";
    for (size_t i = 0; i < report->problem_count; ++i) {
        const assetdb_problem *problem = report->problems[i];
        std::cout << problem->severity << ": " << problem->path << ": " << problem->message << '\n';
    }
}

void describe(const assetdb_project *project, const char *guid) {
    const auto asset = own(assetdb_asset_free, assetdb_find, project, guid);
    std::cout << asset->guid << " is " << asset->path << ": " << asset->size << " bytes, " << asset->status << '\n';

    const auto users = own(assetdb_list_free, assetdb_users, project, guid, ASSETDB_RECURSIVE);
    for (size_t i = 0; i < users->count; ++i) {
        std::cout << "  used by " << users->assets[i]->path << '\n';
    }
    const auto payload = own(assetdb_payload_free, assetdb_read, project, guid, nullptr);
    std::cout << "  cooked to " << payload->size << " bytes of " << payload->type << '\n';
    std::cout << "  " << own(assetdb_string_free, assetdb_info_json, project, guid).get() << '\n';
}

// An editor would instead drain the events once a frame, with a timeout of 0.
void await(const assetdb_watcher *watcher, std::string_view kind) {
    while (const auto event = own(assetdb_event_free, assetdb_next_event, watcher, patience_ms)) {
        std::cout << "event: " << event->kind << ' ' << (event->path != nullptr ? event->path : "") << '\n';
        if (event->kind == kind) {
            return;
        }
    }
    throw std::runtime_error("no event came");
}

void label_while_watching(const assetdb_project *project, const char *guid) {
    const auto watcher = own(assetdb_watcher_close, assetdb_watch, project, 0U, 0U);
    await(watcher.get(), "ready");
    check(assetdb_add_label(project, guid, "toured"));
    await(watcher.get(), "modified");

    const auto asset = own(assetdb_asset_free, assetdb_find, project, guid);
    for (size_t i = 0; i < asset->label_count; ++i) {
        std::cout << "  label " << asset->labels[i] << '\n';
    }
    check(assetdb_remove_label(project, guid, "toured"));
}

// A shipped game has the pack and the GUID, but no project.
void read_from_pack(const char *dir, const char *guid) {
    const auto pack = own(assetdb_pack_close, assetdb_pack_open, dir);
    const auto entry = own(assetdb_entry_free, assetdb_pack_find, pack.get(), guid);
    const auto payload = own(assetdb_payload_free, assetdb_pack_read, pack.get(), guid, entry->variants[0]);
    std::cout << "packed: " << entry->path << ", " << payload->size << " bytes of " << payload->type << '\n';
}

void tour(const char *project_dir, const char *pack_dir) {
    const auto project = own(assetdb_close, assetdb_open, project_dir, nullptr);
    sync_project(project.get());

    assetdb_asset *missing = nullptr;
    if (assetdb_find(project.get(), "Assets/no such file.png", &missing) == ASSETDB_NOT_FOUND) {
        std::cout << "as expected: " << assetdb_last_error() << '\n';
    }
    assetdb_asset_free(missing);

    const auto textures = own(assetdb_list_free, assetdb_search, project.get(), "type:texture", 0U, 1U);
    if (textures->count == 0) {
        throw std::runtime_error("the project has no texture");
    }
    const char *guid = textures->assets[0]->guid;
    describe(project.get(), guid);
    label_while_watching(project.get(), guid);
    if (pack_dir != nullptr) {
        read_from_pack(pack_dir, guid);
    }
}

} // namespace

int main(int argc, char **argv) {
    if (argc < 2) {
        std::cerr << "usage: tour PROJECT [PACK]   (assetdb " << assetdb_version() << ")\n";
        return EXIT_FAILURE;
    }
    try {
        tour(argv[1], argc > 2 ? argv[2] : nullptr);
        return EXIT_SUCCESS;
    } catch (const std::exception &error) {
        std::cerr << "error: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}

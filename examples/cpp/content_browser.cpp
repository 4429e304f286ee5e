// A small content browser, with a console where an editor has panels.
//
//     content_browser PROJECT
//
// It reads one command a line; `help` lists them. A name is from the current folder, or with a
// leading slash from the project root. Quote one that has spaces.

#include <assetdb.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

constexpr size_t page_size = 50;
constexpr uint32_t frame_ms = 100;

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

// A pointer field and its count, for a range-based loop.
template <typename T> std::vector<const T *> each(const T *const *first, size_t count) {
    return {first, first + count};
}

void print(const assetdb_asset *asset) {
    std::cout << "  " << asset->path << "  " << asset->type << ", " << asset->size << " bytes\n";
}

void print(const assetdb_problem *problem) {
    std::cout << "  " << problem->severity << ": " << problem->path << ": " << problem->message << '\n';
}

void print(const assetdb_step *step) { std::cout << "  " << step->kind << ' ' << step->path << '\n'; }

void print(const assetdb_folder *folder) {
    std::cout << "  " << folder->path << "/  " << folder->assets << " assets\n";
}

// An editor would make a check box, a slider or a menu of each.
void print(const assetdb_setting *setting) {
    std::cout << "  " << setting->name << " = " << setting->value << " (" << setting->source << "): " << setting->kind;
    for (const char *choice : each(setting->choices, setting->choice_count)) {
        std::cout << ' ' << choice;
    }
    std::cout << '\n';
}

template <typename T> void print_all(const T *const *first, size_t count) {
    for (const T *item : each(first, count)) {
        print(item);
    }
}

void print(const Owned<assetdb_edit> &edit) {
    print_all(edit->steps, edit->step_count);
    print_all(edit->problems, edit->problem_count);
    std::cout << (edit->diff != nullptr ? edit->diff : "");
}

// What follows a command's name.
class Words {
  public:
    explicit Words(const std::string &line) : stream(line) {}

    // Empty if there is none.
    std::string optional() {
        std::string word;
        stream >> std::quoted(word);
        return word;
    }

    std::string required() {
        std::string word = optional();
        if (word.empty()) {
            throw std::runtime_error("an argument is missing; see `help`");
        }
        return word;
    }

    std::string rest() {
        std::string text;
        std::getline(stream >> std::ws, text);
        return text;
    }

  private:
    std::istringstream stream;
};

class Browser {
  public:
    explicit Browser(const char *dir)
        : project(own(assetdb_close, assetdb_open, dir, nullptr)),
          watcher(own(assetdb_watcher_close, assetdb_watch, project.get(), 0U, 0U)) {
        // An editor would draw frames meanwhile, with assetdb_progress in its status bar.
        for (uint32_t is_ready = 0; is_ready == 0;) {
            check(assetdb_wait_until_ready(watcher.get(), frame_ms, &is_ready));
            show_events(false);
        }
    }

    void run(const std::string &line) {
        Words words(line);
        const std::string name = words.optional();
        const auto command = commands().find(name);
        if (command != commands().end()) {
            const auto &action = command->second.second;
            action(*this, words);
        } else if (!name.empty()) {
            for (const auto &[known, other] : commands()) {
                std::cout << "  " << known << ' ' << other.first << '\n';
            }
        }
    }

    // Once a frame. An editor would reload the asset and its dependents, and list the folder again.
    void show_events(bool with_changes) const {
        while (const auto event = own(assetdb_event_free, assetdb_next_event, watcher.get(), 0U)) {
            const char *path = event->path != nullptr ? event->path : "";
            if (event->message != nullptr) {
                std::cout << "* " << event->kind << ' ' << path << ": " << event->message << '\n';
            } else if (with_changes) {
                std::cout << "* " << event->kind << ' ' << path << '\n';
            }
        }
    }

  private:
    // Its arguments, and what runs it.
    using Command = std::pair<const char *, std::function<void(Browser &, Words &)>>;

    static const std::map<std::string, Command> &commands() {
        static const std::map<std::string, Command> all = {
            {"cd", {"FOLDER", &Browser::change_folder}},
            {"ls", {"[PAGE]", &Browser::list}},
            {"find", {"QUERY", &Browser::find}},
            {"show", {"ASSET", &Browser::show}},
            {"thumbnail", {"ASSET FILE.png", &Browser::save_thumbnail}},
            {"set", {"ASSET SETTING [VALUE]", &Browser::set}},
            {"import", {"FILE NAME", &Browser::import_file}},
            {"reimport", {"ASSET", &Browser::reimport}},
            {"mv", {"FROM TO [preview]", &Browser::move}},
            {"cp", {"FROM TO [preview]", &Browser::copy}},
            {"rm", {"ASSET [preview]", &Browser::remove}},
            {"problems", {"", &Browser::problems}},
            {"get", {"ROUTE, such as /unused", &Browser::get}},
        };
        return all;
    }

    std::string path_of(const std::string &name) const {
        return (std::filesystem::path("/") / folder / name).lexically_normal().generic_string().substr(1);
    }

    static uint32_t edit_flags(Words &words) {
        const std::string word = words.optional();
        if (!word.empty() && word != "preview") {
            throw std::runtime_error("`" + word + "` is one word too many; quote a name that has spaces");
        }
        return word.empty() ? 0U : ASSETDB_EDIT_DRY_RUN | ASSETDB_EDIT_DIFF;
    }

    void change_folder(Words &words) { folder = path_of(words.required()); }

    void list(Words &words) const {
        const size_t page = std::max(std::strtoul(words.optional().c_str(), nullptr, 10), 1UL);
        const auto listing = own(assetdb_listing_free, assetdb_list_folder, project.get(), folder.c_str(),
                                 ASSETDB_BY_NAME, (page - 1) * page_size, page_size);
        print_all(listing->folders, listing->folder_count);
        print_all(listing->assets, listing->asset_count);
        std::cout << "  " << listing->asset_count << " of " << listing->total << " assets\n";
    }

    void find(Words &words) const {
        const auto found = own(assetdb_list_free, assetdb_search, project.get(), words.rest().c_str(), 0U, page_size);
        print_all(found->assets, found->count);
        for (const char *warning : each(found->warnings, found->warning_count)) {
            std::cout << "  warning: " << warning << '\n';
        }
    }

    void show(Words &words) const {
        const auto asset = own(assetdb_asset_free, assetdb_find, project.get(), path_of(words.required()).c_str());
        print(asset.get());
        const auto settings = own(assetdb_setting_list_free, assetdb_settings, project.get(), asset->guid, nullptr);
        print_all(settings->settings, settings->count);
        const auto users = own(assetdb_list_free, assetdb_users, project.get(), asset->guid, 0U);
        std::cout << "  " << asset->guid << " has " << users->count << " users\n";
        print_all(users->assets, users->count);
    }

    void save_thumbnail(Words &words) const {
        const auto png = own(assetdb_payload_free, assetdb_thumbnail, project.get(), path_of(words.required()).c_str());
        if (png == nullptr) {
            throw std::runtime_error("it has no image");
        }
        const std::string name = words.required();
        std::ofstream file(name, std::ios::binary);
        std::copy_n(png->data, png->size, std::ostreambuf_iterator<char>(file));
        if (!file.flush()) {
            throw std::runtime_error("cannot write " + name);
        }
    }

    void set(Words &words) const {
        const std::string asset = path_of(words.required());
        const std::string name = words.required();
        const std::string value = words.rest();
        check(assetdb_set_setting(project.get(), asset.c_str(), nullptr, name.c_str(),
                                  value.empty() ? nullptr : value.c_str()));
    }

    // What dropping a file on the panel does.
    void import_file(Words &words) const {
        const std::string name = words.required();
        std::ifstream file(name, std::ios::binary);
        if (!file) {
            throw std::runtime_error("cannot read " + name);
        }
        const std::string bytes(std::istreambuf_iterator<char>(file), {});
        const std::string path = path_of(words.required());
        print(own(assetdb_asset_free, assetdb_create, project.get(), path.c_str(), bytes.data(), bytes.size()).get());
    }

    void reimport(Words &words) const {
        const std::string path = path_of(words.required());
        const char *selection[] = {path.c_str()};
        const auto report = own(assetdb_report_free, assetdb_reimport, project.get(), selection, 1U);
        std::cout << "  " << report->imported << " imported, " << report->failed << " failed\n";
    }

    void move(Words &words) const { transfer(assetdb_move, words); }

    void copy(Words &words) const { transfer(assetdb_copy, words); }

    template <typename Function> void transfer(Function function, Words &words) const {
        const std::string from = path_of(words.required());
        const std::string to = path_of(words.required());
        const char *selection[] = {from.c_str()};
        print(own(assetdb_edit_free, function, project.get(), selection, 1U, to.c_str(), edit_flags(words)));
    }

    void remove(Words &words) const {
        const std::string path = path_of(words.required());
        const char *selection[] = {path.c_str()};
        print(own(assetdb_edit_free, assetdb_remove, project.get(), selection, 1U, edit_flags(words)));
    }

    void problems(Words &) const {
        const auto found = own(assetdb_problem_list_free, assetdb_problems, project.get());
        print_all(found->problems, found->count);
    }

    void get(Words &words) const {
        const auto response =
            own(assetdb_response_free, assetdb_request, project.get(), "GET", words.rest().c_str(), nullptr);
        std::cout << std::string_view(response->body, response->size) << '\n';
    }

    Owned<assetdb_project> project;
    Owned<assetdb_watcher> watcher;
    std::string folder;
};

} // namespace

int main(int argc, char **argv) {
    if (argc != 2) {
        std::cerr << "usage: content_browser PROJECT\n";
        return EXIT_FAILURE;
    }
    try {
        Browser browser(argv[1]);
        for (std::string line; std::cout << "> " << std::flush && std::getline(std::cin, line);) {
            try {
                browser.run(line);
            } catch (const std::runtime_error &refusal) {
                std::cout << "  " << refusal.what() << '\n';
            }
            browser.show_events(true);
        }
        return EXIT_SUCCESS;
    } catch (const std::exception &error) {
        std::cerr << "error: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}

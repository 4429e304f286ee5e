# shellcheck shell=bash
# Lints the header and the C++ and C# examples, then builds and runs them on a copy of the sample.

libraries=$(realpath "${CARGO_TARGET_DIR:-target}/debug")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

clang-format --style=file:examples/cpp/.clang-format --dry-run --Werror include/assetdb.h examples/cpp/*.cpp tests/c/*.c
cppcheck --quiet --error-exitcode=1 --enable=warning,style,performance,portability --std=c++17 -Iinclude examples/cpp
gcc -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only include/assetdb.h
mcs -warn:4 -warnaserror -debug -out:"$work/Tour.exe" examples/csharp/*.cs
gendarme --quiet --severity high+ --confidence normal+ "$work/Tour.exe"

# With an example among the targets, the dependencies have the features that the tests built them with.
cargo build --locked --lib --bins --example editor
diff <(grep -oE '\bassetdb_[a-z_]+\([a-z]' include/assetdb.h | sed 's/(.//' | sort -u) \
    <(nm -D --defined-only "$libraries/libassetdb.so" | grep -oE '\bassetdb_[a-z_]+$' | sort -u)

mkdir "$work/project"
cp -r Assets Assets.toml "$work/project"
"$libraries/assetdb" -C "$work/project" pack --all -o "$work/pack"

for static in OFF ON; do
    cmake --log-level=WARNING -S examples/cpp -B "$work/$static" \
        -DASSETDB_LIBRARY_DIR="$libraries" -DASSETDB_STATIC=$static -DCMAKE_CXX_FLAGS=-Werror
    cmake --build "$work/$static"
    "$work/$static/tour" "$work/project" "$work/pack"
done
gcc -std=c99 -Wall -Wextra -Wpedantic -Werror -Iinclude tests/c/rules.c -L"$libraries" -lassetdb -o "$work/rules"
export LD_LIBRARY_PATH="$libraries"

# The worker pool lasts as long as the process, so its memory counts as "possibly lost".
memcheck() {
    valgrind --quiet --error-exitcode=1 --fair-sched=try --leak-check=full --show-leak-kinds=definite,indirect \
        --errors-for-leak-kinds=definite,indirect "$@"
}
mkdir -p "$work/scratch/Assets"
memcheck "$work/rules" "$work/scratch" "$work/pack" &
rules=$!
memcheck "$work/OFF/tour" "$work/project" "$work/pack"
wait "$rules"

mono "$work/Tour.exe" "$work/project"
"$libraries/examples/editor" "$work/project"

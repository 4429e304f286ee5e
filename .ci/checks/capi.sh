# shellcheck shell=bash
# Lints the header and the C++ and C# examples, then builds and runs them on a copy of the sample.

libraries=$(realpath "${CARGO_TARGET_DIR:-target}/debug")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

clang-format --style=file:examples/cpp/.clang-format --dry-run --Werror include/assetdb.h examples/cpp/*.cpp tests/c/*.c
cppcheck --quiet --error-exitcode=1 --enable=warning,style,performance,portability --std=c++17 -Iinclude examples/cpp
gcc -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only include/assetdb.h
mcs -warn:4 -warnaserror -debug -out:"$work/Tour.exe" examples/csharp/*.cs
mcs -warn:4 -warnaserror -debug -out:"$work/Binding.exe" examples/csharp/{AssetDb,Interop,NativeMethods,Results}.cs tests/c/Binding.cs
gendarme --quiet --severity high+ --confidence normal+ --ignore tests/c/gendarme.ignore "$work/Binding.exe"

# With an example among the targets, the dependencies have the features that the tests built them with.
cargo build --locked --lib --bins --example editor
diff <(grep -oE '\bassetdb_[a-z_]+\([a-z]' include/assetdb.h | sed 's/(.//' | sort -u) \
    <(nm -D --defined-only "$libraries/libassetdb.so" | grep -oE '\bassetdb_[a-z_]+$' | sort -u)

for copy in project browsed bound; do
    mkdir "$work/$copy"
    cp -r Assets Assets.toml "$work/$copy"
done
# The programs below take this from the environment, and so have next to nothing to cook under valgrind.
mkdir "$work/cache"
export ASSETDB_CACHE="file://$work/cache"
"$libraries/assetdb" -C "$work/project" pack --all -o "$work/pack"

for static in OFF ON; do
    cmake --log-level=WARNING -S examples/cpp -B "$work/$static" \
        -DASSETDB_LIBRARY_DIR="$libraries" -DASSETDB_STATIC=$static -DCMAKE_CXX_FLAGS=-Werror
    cmake --build "$work/$static" --target tour
    "$work/$static/tour" "$work/project" "$work/pack"
done
cmake --build "$work/OFF" --target content_browser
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

# Intel's BC7 kernel computes on uninitialised values, which valgrind follows into every artifact.
printf '\n[[rules]]\nglob = "Assets/UI/**"\nsettings = { compressionLevel = "None" }\n' >>"$work/browsed/Assets.toml"
cached=$(find "$work/cache" -type f | wc -l)
# In browse.txt, a line that starts with `#` is text that the output must have.
grep -v '^#' tests/c/browse.txt | (cd "$work/browsed" && memcheck "$work/OFF/content_browser" .) | tee "$work/browsed.txt"
sed -n 's/^#//p' tests/c/browse.txt | while IFS= read -r wanted; do
    grep -qF -- "$wanted" "$work/browsed.txt" || { echo "the content browser never said: $wanted" >&2 && exit 1; }
done
[ "$(find "$work/cache" -type f | wc -l)" -gt "$cached" ] || { echo "ASSETDB_CACHE was ignored" >&2 && exit 1; }

mono "$work/Tour.exe" "$work/project"
mono --debug "$work/Binding.exe" "$work/bound"
"$libraries/examples/editor" "$work/project"

# The first release's programs, with its own header and binding, run on this library.
mkdir "$work/release"
git archive f366f20 include examples/cpp examples/csharp | tar -x -C "$work/release"
g++ -std=c++17 -I"$work/release/include" "$work/release/examples/cpp/tour.cpp" -L"$libraries" -lassetdb -o "$work/release/tour"
"$work/release/tour" "$work/project" "$work/pack"
mcs -out:"$work/release/Tour.exe" "$work"/release/examples/csharp/*.cs
mono "$work/release/Tour.exe" "$work/project"

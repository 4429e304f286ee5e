# shellcheck shell=bash
# The Linux half of host.c:  host.sh PORT FOLDER PROGRAM [VARIABLE=VALUE...] -- [ARGUMENT...]
set -u
unset WINELOADERNOEXEC WINESERVERSOCKET WINEPRELOADRESERVE
caller=/dev/tcp/127.0.0.1/$1
exec 0<"$caller"
exec 1>"$caller"
exec 2>"$caller"
exec 3<"$caller"

# Wine's drive Z: is the root folder.
words=()
for word in "${@:2}"; do
    if [[ $word =~ ^(.*=)?(\\\\\?\\)?[Zz]:([\\/].*)$ ]]; then
        word=${BASH_REMATCH[1]}${BASH_REMATCH[3]//\\//}
    fi
    # A Windows program that git is to run, such as a merge driver.
    [[ $word != \'*.exe\'\ * ]] || word="wine $word"
    words+=("$word")
done
set -- "${words[@]}"
cd "$1" || exit
program=${2##*/}
shift 2
while [ "$1" != -- ]; do
    export "${1?}"
    shift
done
shift

# It gets a process group, which is ended if the Windows half is.
setsid "${program%.exe}" "$@" <&0 3<&- &
child=$!
{ read -r -u 3; kill -KILL -- "-$child"; } >/dev/null 2>&1 &
guard=$!
wait "$child"
code=$?
kill "$guard"
exit "$code"

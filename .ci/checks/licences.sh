# shellcheck shell=bash
# Every dependency may be linked into a closed-source product. Only the audio decoder, which no
# game links, is under a licence that asks for changes to its own files to be published.
permissive='MIT|MIT-0|Apache-2\.0|LLVM-exception|BSD-[23]-Clause|0BSD|ISC|Zlib|BSL-1\.0|Unlicense|CC0-1\.0|Unicode-3\.0|CDLA-Permissive-2\.0'
crates=$(cargo tree --locked --edges normal --target all --prefix none --format '{p} | {l}' | sed 's/ (\*)$//' | sort -u)
# A crate that offers a choice, such as "MIT OR Apache-2.0 OR LGPL-2.1-or-later", passes by its first.
if grep -Ev "\| (\(?($permissive)\)?( AND | OR | WITH |/|$))+$|\| ($permissive) OR [^()]*$|^symphonia.*\| MPL-2\.0$" <<<"$crates"; then
    echo "the licences of these crates have not been reviewed" >&2
    exit 1
fi

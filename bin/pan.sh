#!/bin/sh
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
bin=$(dirname "$self")
. "$bin/environment.sh"
exec "$python" -P -c 'from pykitchen.cli import pan; pan()' "$@"

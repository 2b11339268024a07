#!/bin/sh
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
bin=$(dirname "$self")
PYKITCHEN_EXTRAS=server${PYKITCHEN_EXTRAS:+,$PYKITCHEN_EXTRAS}
. "$bin/environment.sh"
exec "$python" -P -c 'from pykitchen.cli import carte; carte()' "$@"

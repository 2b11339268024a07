# Read by the scripts beside it, which set $bin. Sets $python, and makes the environment first if it is not current.
venv=${PYKITCHEN_VENV:-$bin/../.venv}
python=$venv/bin/python
current=yes
[ -x "$python" ] && [ -f "$venv/pyproject.toml" ] && ! [ "$bin/../pyproject.toml" -nt "$venv/pyproject.toml" ] || current=
for extra in ${PYKITCHEN_EXTRAS:+$(echo "$PYKITCHEN_EXTRAS" | tr , ' ')}; do
    [ -f "$venv/extras/$extra" ] || current=
done
[ -n "$current" ] || "${PYTHON:-python3}" "$bin/environment.py" "$venv" "${PYKITCHEN_EXTRAS:-}" || exit 1

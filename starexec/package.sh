#!/bin/sh
# Make the archive to upload to StarExec.
#
#   starexec/package.sh WHEEL OUT.tgz [PROVER...]
#
# Each PROVER is an `eprover` or `vampire` program that runs on the nodes. If the nodes lack our
# version of Python, set PYTHON_HOME to the folder of a relocatable one, and it is packed too.
set -eu
if [ $# -lt 2 ]; then
    echo "usage: $0 WHEEL OUT.tgz [PROVER...]" >&2
    exit 2
fi
here=$(dirname "$0") wheel=$1 out=$2
shift 2
package=$(mktemp -d)
trap 'rm -rf "$package"' EXIT
chmod 755 "$package"
cp -R "$here/bin" "$here/starexec_description.txt" "$package"
python=python3
if [ -n "${PYTHON_HOME:-}" ]; then
    cp -R "$PYTHON_HOME/." "$package/python"
    python=$package/python/bin/python3
fi
uv pip install --quiet --python "$python" --target "$package/lib" --link-mode copy "$wheel"
# Unpacking may change the files' times, so the bytecode must not depend on them.
"$python" -m compileall -q -f --invalidation-mode unchecked-hash "$package/lib/proofrace"
for prover; do
    cp "$prover" "$package/bin/"
done
tar -czf "$out" -C "$package" bin lib starexec_description.txt ${PYTHON_HOME:+python}

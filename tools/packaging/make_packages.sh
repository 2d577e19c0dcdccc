#!/usr/bin/env bash
# usage: make_packages.sh BUILD OUTPUT
# Makes the wheel, the .deb and the .vsix from a finished build, with the tools that ./dev installed in BUILD/venv.
set -euo pipefail
build=$(realpath "$1")
mkdir -p "$2"
output=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
export PATH="$build/venv/bin:$PATH"

python -m pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir "$scratch" \
  --config-settings cmake.source-dir=tools/packaging/prebuilt --config-settings "cmake.define.PREBUILT=$build" \
  --config-settings build.targets=all .
auditwheel repair --zip-compression-level 3 --wheel-dir "$output" "$scratch"/*.whl 2>"$scratch/log" ||
  { cat "$scratch/log" >&2 && exit 1; }

cpack --config "$build/CPackConfig.cmake" -B "$scratch" >/dev/null
mv "$scratch"/*.deb "$output"
version=$("$build/bin/clscope" --version)
python tools/packaging/make_vsix.py "$output" "${version#clscope }"
ls "$output"/*

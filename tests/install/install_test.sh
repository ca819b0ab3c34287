#!/bin/bash
# Installs a build to a prefix and as packages, both inside a scratch folder, and uses them as a user who is not root.
set -Eeuo pipefail
build=$1
c_compiler=$2
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
chmod 755 "$scratch"
mkdir -m 755 "$scratch/home"
cd "$scratch/home"

as_user=(env -i PATH="$PATH" HOME="$PWD")
if ((EUID == 0)); then
  chown nobody .
  as_user=(setpriv --reuid nobody --regid nogroup --clear-groups "${as_user[@]}")
fi

transpose=(ffmpeg -nostdin -v error -init_hw_device opencl=d:0.0 -filter_hw_device d -f lavfi -i testsrc2=s=64x48
  -frames:v 2 -vf 'format=yuv420p,hwupload,transpose_opencl=1,hwdownload,format=yuv420p' -f md5 -)
expected=$(ffmpeg -nostdin -v error -f lavfi -i testsrc2=s=64x48 -frames:v 2 -vf format=yuv420p,transpose=1 -f md5 -)
expect_frames() { [[ $("${as_user[@]}" "$@" "${transpose[@]}") == "$expected" ]]; }

expect_commands() {
  local cl2cm=("${as_user[@]}" "$1/bin/cl2cm")
  echo 'kernel void twice(global int* a) { a[get_global_id(0)] *= 2; }' >twice.cl
  [[ $("${cl2cm[@]}" translate twice.cl) == *'<cm/cm.h>'* ]]
  "${cl2cm[@]}" check twice.cl --backend cpu >/dev/null
  expect_frames "$1/bin/cl2cm" run --
  "${cl2cm[@]}" diff -- "${transpose[@]}" >/dev/null
}

echo "A prefix, through its ICD file and then moved"
cmake --install "$build" --prefix "$scratch/first" >/dev/null
expect_frames OCL_ICD_VENDORS="$scratch/first/etc/OpenCL/vendors" CL2CM_TRACE=trace.json CL2CM_DUMP=dump
[[ -s trace.json && -s dump/transpose.cpp ]]
prefix="$scratch/a prefix"
mv "$scratch/first" "$prefix"
expect_commands "$prefix"

echo "The CMake package"
cmake -S "$here/project" -B "$scratch/project" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" \
  -DCMAKE_C_COMPILER="$c_compiler" >/dev/null
cmake --build "$scratch/project" >/dev/null
[[ $("$scratch/project/app") == "0 42" ]]
grep -q '<cm/cm.h>' "$scratch/project/scale_cm.cpp"

echo "The man page and completion"
PATH="$prefix/bin:$PATH"
# shellcheck source=/dev/null
source "$prefix/share/bash-completion/completions/cl2cm"
manual=$(sed 's/\\-/-/g' "$prefix/share/man/man1/cl2cm.1")
for command in translate compile check run diff replay; do
  COMP_WORDS=(cl2cm "$command" --)
  COMP_CWORD=2 _cl2cm
  ((${#COMPREPLY[@]} > 3))
  for option in "${COMPREPLY[@]}"; do
    [[ $option == --help || ($manual == *"$option"* && $(<"$prefix/share/doc/cl2cm/cli.md") == *"$option"*) ]] ||
      { echo "$command $option is not documented" && exit 1; }
  done
done
[[ ${COMP_WORDS[1]} == replay && " ${COMPREPLY[*]} " == *" --override "* ]]

echo "The packages"
cpack --config "$build/CPackConfig.cmake" -B "$scratch/cpack" -D CPACK_OUTPUT_FILE_PREFIX="$scratch/packages" \
  -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd >/dev/null
runtime=$(echo "$scratch"/packages/cl2cm-runtime_*.deb)
compiler=$(echo "$scratch"/packages/cl2cm-compiler_*.deb)
depends=$(dpkg-deb --field "$runtime" Depends)
[[ $depends == *libopencl1* && $depends != *llvm* && $depends != *clang* ]]
[[ $(dpkg-deb --field "$compiler" Depends) == *cl2cm-runtime* ]]
dpkg-deb --extract "$runtime" "$scratch/small"
dpkg-deb --extract "$runtime" "$scratch/full"
dpkg-deb --extract "$compiler" "$scratch/full"
[[ $(<"$scratch/small/etc/OpenCL/vendors/cl2cm.icd") == /usr/lib/cl2cm/libcl2cm.so ]]
grep -q 'LLVM Exceptions' "$scratch/full/usr/share/doc/cl2cm-compiler/copyright.LLVM"
[[ ! -e $scratch/small/usr/lib/cl2cm/cl2cm-compiler ]]
expect_commands "$scratch/full/usr"

echo "FFmpeg on the runtime package alone"
expect_frames "$scratch/full/usr/bin/cl2cm" run --record recording --
"${as_user[@]}" "$scratch/full/usr/bin/cl2cm" compile recording --target cpu --cpu host -o kernels.so
rm -r "$scratch/full" .cache
expect_frames "$scratch/small/usr/bin/cl2cm" run --library kernels.so --

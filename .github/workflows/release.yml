# Builds a release's files for each system. This workflow has never been run, and only the Linux x86-64 build has been
# tried, by `.ci/run`.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  dist:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.system }}
    env:
      # With its C runtime linked in, the Windows binary needs no other download.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install stable --profile minimal
      - run: cargo xtask dist
      - name: Take a simulated cohort to a report, with the wheel and with the binary
        run: |
          python -m pip install target/dist/*.whl
          mscat demo demo
          mscat evaluate demo/samples.csv --report wheel.html
          "$(ls target/dist/mscat-* | grep -v -e '\.whl$' -e '\.tar\.gz$')" evaluate demo/samples.csv --report binary.html
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.system }}
          path: target/dist

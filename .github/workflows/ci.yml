# Lints, tests on the three systems, and builds their installers.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - run: sudo apt-get update
      - run: scripts/lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - name: Test the sandbox that stock Ubuntu gets, which is Landlock
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          scripts/test tests/test_sandbox.py
      - name: Let bubblewrap make namespaces, as Assay advises its users to
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y apparmor-profiles
          sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d
          sudo systemctl reload apparmor
          bwrap --unshare-all --ro-bind / / true
      - name: Install CRAN's R, which has built packages
        if: runner.os == 'macOS'
        uses: r-lib/actions/setup-r@v2
      - run: scripts/test
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: window-failures-${{ runner.os }}
          path: target/window-failures
          if-no-files-found: ignore

  test-windows:
    runs-on: windows-2025
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - uses: r-lib/actions/setup-r@v2
      - run: python -m pip install -r tests/requirements.txt
      - run: Rscript -e "install.packages(c('ggplot2', 'IRdisplay', 'jsonlite', 'rlang', 'tibble', 'R6', 'data.table', 'knitr', 'readr'))"
      - id: build
        run: cargo build --locked --workspace --all-targets
      - run: cargo test --locked --workspace --no-fail-fast
      - run: npm --prefix ui test
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
      - run: python -m pytest tests --ignore tests/window
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        env:
          PYTHONUTF8: 1

  package:
    strategy:
      fail-fast: false
      matrix:
        # A Linux program needs a C library as new as the one that it was built with, so this one is old.
        os: [ubuntu-22.04, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - name: Install what the AppImage's tools need
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y file libfuse2 librsvg2-dev xdg-utils
      - run: scripts/package
      - name: Run the main job from the package
        if: runner.os == 'Linux'
        run: scripts/install-test deb
      - uses: actions/upload-artifact@v4
        with:
          name: assay-${{ runner.os }}-${{ runner.arch }}
          path: |
            target/release/bundle/appimage/*.AppImage
            target/release/bundle/deb/*.deb
            target/release/bundle/dmg/*.dmg
            target/release/bundle/nsis/*-setup.exe
          if-no-files-found: error

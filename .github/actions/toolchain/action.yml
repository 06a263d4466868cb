name: Toolchain
description: Installs Rust, Node.js and Python, and restores what Cargo has built

runs:
  using: composite
  steps:
    - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      shell: bash
    - uses: Swatinem/rust-cache@v2
      with:
        key: ${{ matrix.os }}
    - uses: actions/setup-node@v5
      with:
        node-version: 22
        cache: npm
        cache-dependency-path: ui/package-lock.json
    - uses: actions/setup-python@v6
      with:
        python-version: "3.12"

name: Linux tools
description: What the scripts need before they can fetch the rest. For the rust image, as root.

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v6
      with:
        node-version: 22
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - shell: bash
      run: |
        git config --system --add safe.directory "$GITHUB_WORKSPACE"
        rustup component add clippy rustfmt
        npm ci --ignore-scripts

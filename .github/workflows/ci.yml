name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-latest
    container: rust:1.95-trixie
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/linux-tools
      - run: npm run build
      - name: Pack
        # npm accepts provenance only from the repository that the package names.
        run: |
          npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm pack --ignore-scripts
      - uses: actions/upload-artifact@v6
        with:
          name: tarball
          path: wgsort-*.tgz
          if-no-files-found: error
      # With these in place, the build that the tests start with has nothing to do.
      - uses: actions/upload-artifact@v6
        with:
          name: built
          path: |
            dist
            pkg
          if-no-files-found: error

  linux:
    needs: build
    runs-on: ubuntu-latest
    # The scripts install Debian's Chromium and compilers, which they do only as root.
    container:
      image: rust:1.95-trixie
      options: --shm-size=2g
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/linux-tools
      - uses: actions/download-artifact@v7
        with:
          name: built
      # Firefox refuses to run as root in a home folder that another user owns.
      - run: HOME=/root .ci/run
      - run: cargo package

  crate:
    name: crate on ${{ matrix.api }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { api: Metal, os: macos-latest }
          - { api: WARP, os: windows-latest }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      # Otherwise the shaders get other line ends on Windows than the published crate has.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - run: rustup default 1.95
      - run: cargo test --no-fail-fast

  browser:
    name: browser on ${{ matrix.api }}
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { api: Metal, os: macos-latest, adapter: apple|metal }
          - { api: WARP, os: windows-latest, adapter: microsoft|warp }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: actions/download-artifact@v7
        with:
          name: tarball
      - name: Build the demo on the packed package
        run: |
          npm ci --ignore-scripts
          tar -xzf wgsort-*.tgz --strip-components=1 package/dist
          npm run build:demo
      - name: Check this device
        run: node tests/demo/check-this-machine.js '${{ matrix.adapter }}'

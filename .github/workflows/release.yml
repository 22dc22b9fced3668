name: Release

# A tag makes a draft release. A run started by hand only builds.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    # The parser is C, so each platform builds its own binary.
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: darwin-x64, runner: macos-15-intel }
          - { target: darwin-arm64, runner: macos-15 }
          - { target: win32-x64, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: gradvet${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Build the wheel, and take the binary from it
        run: |
          python -m pip wheel --no-deps --wheel-dir dist .
          python -m zipfile --extract dist/*.whl build/wheel
          cp build/wheel/*.data/scripts/"$BINARY" build/
          chmod +x "build/$BINARY"
          tar -czf "dist/gradvet-$TARGET.tar.gz" -C build "$BINARY"
      - name: Check that the Linux binary is static
        if: runner.os == 'Linux'
        run: file build/gradvet | grep 'statically linked'
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$("build/$BINARY" version)" = "gradvet ${GITHUB_REF_NAME#v}"
      - name: Check that the installed wheel finds the example's bug
        run: |
          python -m pip install dist/*.whl
          gradvet check --exit-zero --output-format concise testdata/example | grep stale-graph
      - name: Package the VS Code extension
        working-directory: editors/vscode
        run: npm run package -- --binary "../../build/$BINARY" --out "../../dist/gradvet-$TARGET.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum gradvet-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes gradvet-* SHA256SUMS

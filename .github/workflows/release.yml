name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      NAME: caplens-${{ github.ref_name }}-${{ matrix.target }}
      PROGRAM: target/release/caplens${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --release --locked
      - name: Verify the demo with the new binary
        run: |
          "$PROGRAM" demo --save demo
          "$PROGRAM" verify demo/reproduction.cap --with demo/plan.cap
      - name: Pack
        run: |
          mkdir "$NAME"
          cp -r "$PROGRAM" README.md CHANGELOG.md LICENSE-* docs screenshots "$NAME"
          "$PROGRAM" man > "$NAME/caplens.1"
          tar czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}

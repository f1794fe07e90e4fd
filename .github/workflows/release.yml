name: release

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
          - { os: ubuntu-22.04, platform: linux-x86_64 }
          - { os: ubuntu-22.04-arm, platform: linux-aarch64 }
          - { os: macos-latest, platform: macos-aarch64 }
          - { os: windows-latest, platform: windows-x86_64 }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Build the wheel and the binary
        run: |
          pip install maturin
          maturin build --release --out dist
          cargo build --release --locked
      - name: Run the main job
        run: target/release/ctxdex -C fixtures/tidewatch index --check
      - name: Pack the binary with its man pages and completions
        run: |
          folder="ctxdex-$GITHUB_REF_NAME-${{ matrix.platform }}"
          mkdir -p "$folder/completions"
          binary=target/release/ctxdex
          if [ "$RUNNER_OS" = Windows ]; then binary="$binary.exe"; fi
          cp "$binary" README.md LICENSE "$folder"
          "$binary" completions --man "$folder/man"
          for shell in bash zsh fish powershell; do
            "$binary" completions "$shell" > "$folder/completions/ctxdex.$shell"
          done
          tar czf "dist/$folder.tar.gz" "$folder"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

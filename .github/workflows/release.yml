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
          # Zig links against an old glibc, so that the binary also runs on older systems.
          - { os: ubuntu-24.04, platform: linux-x86_64, flags: --zig --compatibility manylinux2014 }
          - { os: ubuntu-24.04-arm, platform: linux-aarch64, flags: --zig --compatibility manylinux2014 }
          - { os: macos-latest, platform: macos-aarch64 }
          - { os: windows-latest, platform: windows-x86_64 }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Build the wheel, and install the binary from it
        run: |
          pip install 'maturin[zig]'
          maturin build --release --out dist ${{ matrix.flags }}
          pip install dist/*.whl
      - name: Run the main job
        run: ctxdex -C fixtures/tidewatch index --check
      - name: Pack the binary with its man pages and completions
        run: |
          folder="ctxdex-$GITHUB_REF_NAME-${{ matrix.platform }}"
          mkdir -p "$folder/completions"
          binary="$(command -v ctxdex)"
          if [ "$RUNNER_OS" = Windows ]; then binary="${binary%.exe}.exe"; fi
          cp "$binary" README.md LICENSE "$folder"
          "$binary" completions --man "$folder/man"
          for shell in bash zsh fish powershell; do
            "$binary" completions "$shell" > "$folder/completions/ctxdex.$shell"
          done
          tar czf "dist/$folder.tar.gz" "$folder"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

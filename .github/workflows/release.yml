name: Test, build and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest supported Ubuntu runner: a Linux build requires its builder's glibc or newer.
        os: [ubuntu-24.04, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      SIGN_MACOS: ${{ github.ref_type == 'tag' && secrets.MACOS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # pip cannot install from the git URL of a shallow clone
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version

      - name: Check that the tag is the app's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(python -c 'import id3desk; print(id3desk.__version__)')"

      - name: Install the tools for Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends xvfb xdotool xclip openbox dbus imagemagick \
            desktop-file-utils graphviz poppler-utils libreoffice-calc postgresql mariadb-server
      - name: Install the tools for Windows
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Install the tools for macOS
        if: runner.os == 'macOS'
        run: brew install poppler

      - name: Lint
        if: runner.os == 'Linux'
        run: python packaging/bootstrap.py lint
      - name: Test
        run: python packaging/bootstrap.py test

      - name: Import the macOS certificate
        if: runner.os == 'macOS' && env.SIGN_MACOS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          IDENTITY: ${{ secrets.MACOS_SIGNING_IDENTITY }}
        run: |
          keychain="$RUNNER_TEMP/signing.keychain-db"
          keychain_password=$(uuidgen)
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/signing.p12"
          security create-keychain -p "$keychain_password" "$keychain"
          security set-keychain-settings -t 7200 "$keychain"
          security unlock-keychain -p "$keychain_password" "$keychain"
          security import "$RUNNER_TEMP/signing.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$keychain_password" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain"
          echo "MACOS_SIGNING_IDENTITY=$IDENTITY" >>"$GITHUB_ENV"

      - name: Build the installer
        env:
          WINDOWS_SIGN_COMMAND: ${{ runner.os == 'Windows' && github.ref_type == 'tag' && secrets.WINDOWS_SIGN_COMMAND || '' }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ env.SIGN_MACOS == 'true' && secrets.APPLE_APP_PASSWORD || '' }}
        run: python packaging/bootstrap.py installer
      - name: Install and test the installer
        run: python packaging/bootstrap.py test -m built tests/packaging

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          # The wheel is platform-independent, so only the Linux job uploads it.
          path: |
            dist/id3desk*
            ${{ runner.os != 'Linux' && '!dist/*.whl' || '' }}
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Attach the installers to the release
        run: |
          sha256sum id3desk* >SHA256SUMS
          gh release view "$GITHUB_REF_NAME" >/dev/null ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --draft --generate-notes \
              --title "ID3 Desk ${GITHUB_REF_NAME#v}"
          gh release upload "$GITHUB_REF_NAME" id3desk* SHA256SUMS --clobber

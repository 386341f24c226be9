# Builds the installers for a version tag, or on request. They are unsigned.
name: Installers

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux-and-windows:
    runs-on: ubuntu-22.04  # the oldest supported system, since a few of its libraries are shipped
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: make installers
      - uses: actions/upload-artifact@v4
        with:
          name: linux-and-windows
          path: dist/

  on-real-windows:
    needs: linux-and-windows
    runs-on: windows-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: linux-and-windows
      - name: Install silently, and verify
        shell: pwsh
        run: |
          Start-Process (Get-Item *-setup.exe) -ArgumentList /S -Wait
          & "$env:LOCALAPPDATA\Programs\BayesDesk\bin\bayesdesk.exe" verify

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sh packaging/macos.sh
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/*.dmg

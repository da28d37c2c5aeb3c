name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian has a Chromium package that is no snap.
    container: python:${{ matrix.python }}-bookworm
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", target: test }
          - { python: "3.13", target: test }
          - { python: "3.11", target: platforms lowest }
    steps:
      - uses: actions/checkout@v4
      - name: Install the programs that the tests drive
        run: apt-get update -qq && xargs apt-get install -y -qq --no-install-recommends < .ci/packages.txt
      # Tests that need ../shared or the multilingual encoder are skipped, each with its reason.
      - run: make ${{ matrix.target }}

---
name: Test

"on":
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  make:
    name: make ${{ matrix.target }} on Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        target: [test, sanity]
        python: ["3.11", "3.13"]  # uv.lock gives them the oldest and the newest line of ansible-core
        exclude:
          - {target: sanity, python: "3.13"}  # tests/sanity/ignore.txt is exact, and for one line
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.target }}

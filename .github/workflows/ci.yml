name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    # It has google-chrome, so .ci/run does not ask for Ubuntu's chromium, which is a snap.
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # The oldest that Nodgate supports. .ci/run fetches Node 24 itself.
      - uses: actions/setup-node@v5
        with:
          node-version: "20.19"
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the user namespaces that the sandboxes of bubblewrap and Chrome need
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

name: platform-e2e

on:
  pull_request:
  merge_group:
  workflow_dispatch:

concurrency:
  group: platform-e2e-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  E2E_CONFIG: platform.config.ts

jobs:
  lane:
    name: product-mock (${{ matrix.os }})
    runs-on: ${{ matrix.os }}-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu, windows]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Run the lane
        run: npx --no-install platform-e2e run --config "$E2E_CONFIG" --out e2e-results
      - name: Check the teardown
        if: always()
        run: npx --no-install platform-e2e gate teardown e2e-results
      - name: Scan for secrets
        id: scan
        if: always()
        env:
          JOB_TOKEN: ${{ github.token }}
        run: npx --no-install platform-e2e scan e2e-results --secret-env JOB_TOKEN
      - if: always() && steps.scan.outcome == 'success'
        uses: actions/upload-artifact@v6
        with:
          name: lane-${{ matrix.os }}
          path: e2e-results
          overwrite: true

  # Make this one required. It runs whatever became of the lanes, since a skipped check would count as passed.
  verdict:
    name: product-mock
    needs: lane
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - env:
          RESULT: ${{ needs.lane.result }}
        run: test "$RESULT" = success

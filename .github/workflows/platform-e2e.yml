name: platform-e2e

on:
  pull_request:
  merge_group:
  schedule:
    - cron: '17 2 * * *'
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
  E2E_CONFIG: fixtures/reference-platform/platform.config.json
  # The repository variable E2E_REHEARSE, set to anything, puts stand-ins in the place of vendors and the registry.
  REHEARSE: ${{ vars.E2E_REHEARSE }}

jobs:
  pack:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Pack once
        run: npx --no-install platform-e2e pack --config "$E2E_CONFIG" --out tarballs
      - name: Scan for secrets
        id: scan
        if: always()
        env:
          JOB_TOKEN: ${{ github.token }}
        run: npx --no-install platform-e2e scan tarballs --secret-env JOB_TOKEN
      - if: always() && steps.scan.outcome == 'success'
        uses: actions/upload-artifact@v6
        with:
          name: tarballs
          path: tarballs
          overwrite: true

  product-mock:
    name: product-mock (${{ matrix.os }}, shard ${{ matrix.shard }})
    needs: pack
    runs-on: ${{ matrix.os }}-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu, windows]
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v7
        with:
          name: tarballs
          path: tarballs
      - name: Run the lane
        env:
          LANE_ID: product-mock/${{ matrix.os }}
          SHARD: ${{ matrix.shard }}/2
        run: >-
          npx --no-install platform-e2e run --config "$E2E_CONFIG" --tarballs tarballs --lane-id "$LANE_ID" --out e2e-results
          -- --shard="$SHARD" --reporter=blob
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
          name: shard-${{ matrix.os }}-${{ matrix.shard }}
          path: e2e-results
          overwrite: true

  # Make this one required. It runs whatever became of the shards, since a skipped check would count as passed.
  verdict:
    name: product-mock
    needs: product-mock
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - name: Merge the shards
        run: >-
          npx --no-install platform-e2e gate merge shards --shards 2 --out e2e-results
          --lane-id product-mock/ubuntu product-mock/windows
      - name: Require every shard's job
        if: needs.product-mock.result != 'success'
        run: exit 1
      - name: Scan for secrets
        id: scan
        if: always()
        env:
          JOB_TOKEN: ${{ github.token }}
        run: npx --no-install platform-e2e scan e2e-results --secret-env JOB_TOKEN
      - if: always() && steps.scan.outcome == 'success'
        uses: actions/upload-artifact@v6
        with:
          name: lane-product-mock
          path: e2e-results
          overwrite: true

  explore:
    name: explore (shard ${{ matrix.shard }})
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Search with a fresh seed
        env:
          SEED: ${{ github.run_id }}
          SHARD: ${{ matrix.shard }}/2
        run: >-
          npx --no-install platform-e2e explore --config "$E2E_CONFIG" --seed "$SEED" --shard "$SHARD" --budget 600
          --out e2e-results
      - name: Scan for secrets
        id: scan
        if: always()
        env:
          JOB_TOKEN: ${{ github.token }}
        run: npx --no-install platform-e2e scan e2e-results --secret-env JOB_TOKEN
      - if: always() && steps.scan.outcome == 'success'
        uses: actions/upload-artifact@v6
        with:
          name: explore-${{ matrix.shard }}
          path: e2e-results
          overwrite: true

  product-live:
    name: product-live (${{ matrix.os }})
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ${{ matrix.os }}-latest
    timeout-minutes: 60
    environment: live-harnesses
    permissions:
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu, macos, windows]
    env:
      LANE_ID: product-live/${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: setup
        uses: ./.github/actions/setup
        with:
          workload-identity-provider: ${{ vars.GCP_WORKLOAD_IDENTITY_PROVIDER }}
          service-account: ${{ vars.GCP_SERVICE_ACCOUNT }}
      - name: Run the lane
        env: &credentials
          JOB_TOKEN: ${{ github.token }}
          HARNESS_CLAUDE_CODE_API_KEY: ${{ secrets.HARNESS_CLAUDE_CODE_API_KEY }}
          HARNESS_CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.HARNESS_CLAUDE_CODE_OAUTH_TOKEN }}
          HARNESS_CLAUDE_CODE_AUTH_JSON: ${{ secrets.HARNESS_CLAUDE_CODE_AUTH_JSON }}
          ARTIFACT_REGISTRY_TOKEN: ${{ steps.setup.outputs.registry-token }}
        run: >-
          npx --no-install platform-e2e run --config "$E2E_CONFIG" --lane product-live --lane-id "$LANE_ID" --out e2e-results
          ${REHEARSE:+--rehearse}
      - name: Check the teardown
        if: always()
        run: npx --no-install platform-e2e gate teardown e2e-results
      - name: Scan for secrets
        id: scan
        if: always()
        env: *credentials
        run: npx --no-install platform-e2e scan e2e-results --secret-env JOB_TOKEN --if-set "${!HARNESS_@}" ARTIFACT_REGISTRY_TOKEN
      - if: always() && steps.scan.outcome == 'success'
        uses: actions/upload-artifact@v6
        with:
          name: lane-product-live-${{ matrix.os }}
          path: e2e-results
          overwrite: true

  ledger:
    needs: [verdict, product-live]
    if: always() && github.event_name == 'schedule'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v7
        with:
          pattern: lane-*
          path: lanes
      - run: >-
          npx --no-install platform-e2e gate ledger lanes --branch e2e-ledger
          --expect '["product-mock/ubuntu", "product-mock/windows"]'
      - name: Can product-mock be required?
        continue-on-error: true
        run: npx --no-install platform-e2e gate promotion --branch e2e-ledger

name: harness-matrix

on:
  schedule:
    - cron: '43 3 * * *'
    - cron: '43 9 * * 0'
  workflow_dispatch:
    inputs:
      schedule:
        description: The lanes to run
        type: choice
        options: [nightly, weekly]

# By event, since a run that joins a group cancels the one that waits in it.
concurrency:
  group: harness-matrix-${{ github.event_name }}

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  E2E_CONFIG: fixtures/reference-platform/platform.config.json
  # The repository variable E2E_REHEARSE, set to anything, puts stand-ins in the place of vendors and the registry.
  REHEARSE: ${{ vars.E2E_REHEARSE }}
  SCHEDULE: ${{ inputs.schedule || (github.event.schedule == '43 9 * * 0' && 'weekly' || 'nightly') }}

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    outputs:
      lanes: ${{ steps.plan.outputs.lanes }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: plan
        run: npx --no-install platform-e2e gate lanes --schedule "$SCHEDULE"

  lane:
    name: ${{ matrix.id }}
    needs: plan
    if: needs.plan.outputs.lanes != '[]'
    runs-on: ${{ matrix.os }}-latest
    timeout-minutes: 60
    environment: live-harnesses
    # The last job decides, since it knows tiers and quarantines.
    continue-on-error: true
    permissions:
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.lanes) }}
    env:
      LANE_ID: ${{ matrix.id }}
      HARNESS: ${{ matrix.harness }}
      MODE: ${{ matrix.mode }}
      # A refresh token works once, so each lane has a login of its own.
      LOGIN_SUFFIX: ${{ matrix.os }}_${{ matrix.mode == 'vanilla-ni' && 'NI' || 'HOOKS' }}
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
          HARNESS_CLAUDE_CODE_AUTH_JSON: ${{ secrets[format('HARNESS_CLAUDE_CODE_AUTH_JSON_{0}', env.LOGIN_SUFFIX)] }}
          HARNESS_CODEX_API_KEY: ${{ secrets.HARNESS_CODEX_API_KEY }}
          HARNESS_CODEX_AUTH_JSON: ${{ secrets[format('HARNESS_CODEX_AUTH_JSON_{0}', env.LOGIN_SUFFIX)] }}
          HARNESS_OPENCODE_API_KEY: ${{ secrets.HARNESS_OPENCODE_API_KEY }}
          HARNESS_OPENCODE_AUTH_JSON: ${{ secrets[format('HARNESS_OPENCODE_AUTH_JSON_{0}', env.LOGIN_SUFFIX)] }}
          HARNESS_GEMINI_API_KEY: ${{ secrets.HARNESS_GEMINI_API_KEY }}
          HARNESS_GEMINI_AUTH_JSON: ${{ secrets.HARNESS_GEMINI_AUTH_JSON }}
          HARNESS_CURSOR_API_KEY: ${{ secrets.HARNESS_CURSOR_API_KEY }}
          HARNESS_GROK_API_KEY: ${{ secrets.HARNESS_GROK_API_KEY }}
          HARNESS_ANTIGRAVITY_API_KEY: ${{ secrets.HARNESS_ANTIGRAVITY_API_KEY }}
          HARNESS_CURSOR_AUTH_TOKEN: ${{ secrets.HARNESS_CURSOR_AUTH_TOKEN }}
          HARNESS_COPILOT_TOKEN: ${{ secrets.HARNESS_COPILOT_TOKEN }}
          HARNESS_PI_API_KEY: ${{ secrets.HARNESS_PI_API_KEY }}
          HARNESS_OMP_API_KEY: ${{ secrets.HARNESS_OMP_API_KEY }}
          HARNESS_OPENCLAW_API_KEY: ${{ secrets.HARNESS_OPENCLAW_API_KEY }}
          HARNESS_HERMES_API_KEY: ${{ secrets.HARNESS_HERMES_API_KEY }}
          HARNESS_DROID_API_KEY: ${{ secrets.HARNESS_DROID_API_KEY }}
          HARNESS_AMP_API_KEY: ${{ secrets.HARNESS_AMP_API_KEY }}
          HARNESS_GENTY_API_KEY: ${{ secrets.HARNESS_GENTY_API_KEY }}
          HARNESS_LOGIN_STORE_TOKEN: ${{ secrets.HARNESS_LOGIN_STORE_TOKEN }}
          ARTIFACT_REGISTRY_TOKEN: ${{ steps.setup.outputs.registry-token }}
        run: >-
          npx --no-install platform-e2e run --config "$E2E_CONFIG" --harness "$HARNESS" --dispatch-mode "$MODE" --lane-id "$LANE_ID"
          --rerun --out e2e-results ${REHEARSE:+--rehearse}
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
          name: lane-${{ matrix.harness }}-${{ matrix.os }}-${{ matrix.mode }}
          path: e2e-results
          overwrite: true

  ledger:
    needs: [plan, lane]
    if: always() && needs.plan.result == 'success'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      issues: write
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v7
        with:
          pattern: lane-*
          path: lanes
      - name: Update the ledger
        env:
          LANES: ${{ needs.plan.outputs.lanes }}
        run: npx --no-install platform-e2e gate ledger lanes --branch e2e-ledger --expect "$LANES"
      - name: Judge Tier 1
        if: env.SCHEDULE == 'nightly'
        run: npx --no-install platform-e2e gate freshness --branch e2e-ledger --run "$GITHUB_RUN_ID"
      - name: Propose quarantines
        if: always()
        env:
          GH_TOKEN: ${{ github.token }}
        run: npx --no-install platform-e2e gate quarantine --branch e2e-ledger --open-issues

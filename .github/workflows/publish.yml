# It checks a candidate that is in Artifact Registry already, and publishes nothing itself.
name: publish

on:
  workflow_dispatch:
    inputs:
      release:
        description: The candidate's version or dist-tag
        default: next

concurrency:
  group: publish

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  E2E_CONFIG: fixtures/reference-platform/platform.config.json
  # The repository variable E2E_REHEARSE, set to anything, puts stand-ins in the place of vendors and the registry.
  REHEARSE: ${{ vars.E2E_REHEARSE }}
  # A rehearsal publishes the checkout to a registry of its own, as "latest".
  RELEASE: ${{ vars.E2E_REHEARSE && 'latest' || inputs.release }}

jobs:
  freshness:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/setup
      - run: npx --no-install platform-e2e gate freshness --branch e2e-ledger

  validate:
    needs: freshness
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: npx --no-install platform-e2e run --config "$E2E_CONFIG" --out e2e-results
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
          name: validate
          path: e2e-results
          overwrite: true

  smoke:
    needs: validate
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # As in the live lanes, so that the registry's provider need trust only this environment.
    environment: live-harnesses
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: setup
        uses: ./.github/actions/setup
        with:
          workload-identity-provider: ${{ vars.GCP_WORKLOAD_IDENTITY_PROVIDER }}
          service-account: ${{ vars.GCP_SERVICE_ACCOUNT }}
      - name: Smoke the release
        env: &registry
          JOB_TOKEN: ${{ github.token }}
          ARTIFACT_REGISTRY_TOKEN: ${{ steps.setup.outputs.registry-token }}
        run: >-
          npx --no-install platform-e2e smoke --config "$E2E_CONFIG" --release "$RELEASE" --commit "$GITHUB_SHA" --out e2e-results
          ${REHEARSE:+--rehearse}
      - name: Check the teardown
        if: always()
        run: npx --no-install platform-e2e gate teardown e2e-results
      - name: Scan for secrets
        id: scan
        if: always()
        env: *registry
        run: npx --no-install platform-e2e scan e2e-results --secret-env JOB_TOKEN --if-set ARTIFACT_REGISTRY_TOKEN
      - if: always() && steps.scan.outcome == 'success'
        uses: actions/upload-artifact@v6
        with:
          name: smoke
          path: e2e-results
          overwrite: true

  # Put your own deploy here. Until then it fails, unless the cluster is a stand-in.
  deploy:
    needs: smoke
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: staging
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - if: env.REHEARSE == ''
        run: npm run deploy

  cluster-profile:
    needs: deploy
    runs-on: ubuntu-latest
    timeout-minutes: 60
    environment: staging
    env:
      KRADLE_E2E_URL: ${{ vars.KRADLE_E2E_URL }}
      KRADLE_E2E_ORG: ${{ vars.KRADLE_E2E_ORG }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Run the lane
        env: &cluster
          JOB_TOKEN: ${{ github.token }}
          KRADLE_TEST_AUTH_SECRET: ${{ secrets.KRADLE_TEST_AUTH_SECRET }}
          KUBE_CONFIG: ${{ secrets.KUBE_CONFIG }}
        run: npx --no-install platform-e2e run --config "$E2E_CONFIG" --lane cluster --out e2e-results ${REHEARSE:+--rehearse}
      - name: Check the teardown
        if: always()
        run: npx --no-install platform-e2e gate teardown e2e-results
      - name: Scan for secrets
        id: scan
        if: always()
        env: *cluster
        run: npx --no-install platform-e2e scan e2e-results --secret-env JOB_TOKEN --if-set KRADLE_TEST_AUTH_SECRET KUBE_CONFIG
      - if: always() && steps.scan.outcome == 'success'
        uses: actions/upload-artifact@v6
        with:
          name: cluster
          path: e2e-results
          overwrite: true

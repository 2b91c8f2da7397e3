name: Set up platform-e2e
description: Node, the dependencies and a build; on request a token for Artifact Registry.

inputs:
  workload-identity-provider:
    description: The provider through which the job gets that token. Empty for none.
    default: ''
  service-account:
    description: The account that may read the registry.
    default: ''

outputs:
  registry-token:
    description: The token, which lasts an hour.
    value: ${{ steps.auth.outputs.access_token }}

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v6
      with:
        node-version: 22
    # The runners come with Chrome or Edge.
    - run: npm ci && npm run build --if-present
      shell: bash
    # After the install, whose scripts must not see it.
    - id: auth
      if: inputs.workload-identity-provider != ''
      uses: google-github-actions/auth@v3
      with:
        workload_identity_provider: ${{ inputs.workload-identity-provider }}
        service_account: ${{ inputs.service-account }}
        token_format: access_token
        create_credentials_file: false

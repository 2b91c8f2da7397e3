/** The workflow run that this process is part of, if any. */
export function ciRun(
  { GITHUB_RUN_ID: runId, GITHUB_EVENT_NAME: event } = process.env,
): { runId: string; event: string } | undefined {
  return runId && event ? { runId, event } : undefined;
}

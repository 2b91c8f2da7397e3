/** What the agent says in the `greets` transcript. */
export const GREETING = 'Hello, wörld! 👋';

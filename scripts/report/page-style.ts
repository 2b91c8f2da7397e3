export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f7f7f5; --card: #fff; --sunk: #f0f0ed; --line: #deded9; --text: #1f2328; --muted: #585f68; --link: #1f5bb5;
  --passed: #1a6f3c; --failed: #b3261e; --blocked: #805500;
  --install: #8a93a3; --create: #9b7fd4; --dispatch: #4a86d8; --journal: #d19a32; --ui: #35a39a; --teardown: #a08a72;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #131518; --card: #1b1e22; --sunk: #23272c; --line: #343940; --text: #e4e6e9; --muted: #a2a9b3; --link: #8ab4f8;
    --passed: #6fcf91; --failed: #ff8f85; --blocked: #e6b85c;
  }
  img { filter: brightness(.88); }
}
* { box-sizing: border-box; }
body {
  max-width: 72rem; margin: 0 auto; padding: 2rem 1.5rem 4rem; background: var(--page); color: var(--text);
  font: 14px/1.5 system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: anywhere;
}
h1 { margin: 0; font-size: 1.4rem; font-weight: 600; line-height: 1.35; }
h1 .badge { margin-right: .5rem; font-weight: inherit; text-transform: capitalize; }
h2 { margin: 2rem 0 .7rem; color: var(--muted); font-size: .78rem; letter-spacing: .07em; text-transform: uppercase; }
p { margin: .3rem 0; }
a { color: var(--link); text-underline-offset: .15em; }
small { font-size: .86em; }
small, .muted, dt, th { color: var(--muted); }
code, pre { font: .9em/1.5 ui-monospace, SFMono-Regular, Consolas, monospace; }
pre { margin: 0; white-space: pre-wrap; }
summary { cursor: pointer; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
.links { display: flex; flex-wrap: wrap; gap: .3rem 1.3rem; }
.over { color: var(--blocked); }
.badge { color: var(--muted); font-weight: 600; white-space: nowrap; }
.badge.passed { color: var(--passed); }
.badge.failed { color: var(--failed); }
.badge.blocked, .badge.known { color: var(--blocked); }
.install { --hue: var(--install); } .create { --hue: var(--create); } .dispatch, .frame { --hue: var(--dispatch); }
.journal, .event { --hue: var(--journal); } .ui, .screenshot { --hue: var(--ui); } .teardown { --hue: var(--teardown); }

dl { display: grid; grid-template-columns: 7rem minmax(0, 1fr); gap: .3rem 1rem; align-items: baseline; margin: .7rem 0; }
dd { margin: 0; white-space: pre-line; }
.failure, .stages li, .overview, .story, .scroll, section > table {
  border: 1px solid var(--line); border-radius: 8px; background: var(--card);
}
.failure { display: flex; flex-wrap: wrap; column-gap: 1.2rem; margin: .7rem 0; padding: .8rem 1.1rem .3rem; border-left: 4px solid var(--blocked); }
.failure > div { flex: 1 1 30rem; min-width: 0; }
.failure .picture { flex: 0 1 16rem; margin-bottom: .5rem; }
.failure .picture[open] { flex-basis: 100%; }
.failure.failed { border-left-color: var(--failed); }
.message { margin-bottom: .6rem; font-size: 1.1em; font-weight: 600; white-space: pre-wrap; }
.message code { margin-right: .3rem; color: var(--muted); font-weight: 400; }
.copy { padding: .35rem .6rem; border-radius: 5px; background: var(--sunk); user-select: all; }
.also ul, .warnings { margin: .2rem 0; padding-left: 1.2rem; }

.stages { display: grid; grid-template-columns: repeat(6, minmax(0, 1fr)); gap: .6rem; margin: 0 0 .6rem; padding: 0; list-style: none; }
.stages li { padding: .6rem .8rem; border-top: 4px solid var(--hue); }
.stages li.not-run, .stages li.not-applicable { background: none; }
.stages li.failed { border-color: var(--hue) var(--failed) var(--failed); }
.stages .head { display: flex; flex-wrap: wrap; justify-content: space-between; }
.stages .head span { color: var(--muted); }
.stages small { display: block; }

.chart { display: grid; grid-template-columns: 7.5rem minmax(0, 1fr); column-gap: 1rem; align-items: center; }
.overview { grid-template-columns: minmax(0, 1fr) minmax(0, 2fr); padding: .7rem 1.1rem .4rem; }
.name { display: flex; gap: .5rem; min-width: 0; color: var(--muted); font-size: .92em; }
.name a { overflow: hidden; color: var(--text); line-height: 24px; text-decoration: none; text-overflow: ellipsis; white-space: nowrap; }
.name a:hover { text-decoration: underline; }
.track { position: relative; height: 24px; background: linear-gradient(var(--line), var(--line)) center / 100% 1px no-repeat; }
.track i { position: absolute; top: 6px; height: 12px; min-width: 2px; border-radius: 2px; background: var(--hue); }
.track .whole { background: var(--line); }
.track .bar.failed { z-index: 1; top: 3px; height: 18px; min-width: 5px; background: var(--failed); }
.track .bar.known { z-index: 1; top: 3px; height: 18px; min-width: 5px; background: var(--blocked); }
.track .bar.not-applicable { display: none; }
.track .dot { top: 7px; width: 10px; height: 10px; margin-left: -5px; border-radius: 50%; box-shadow: 0 0 0 1px var(--card); }
.axis { position: relative; height: 1.6rem; color: var(--muted); font-size: .8em; }
.axis span { position: absolute; top: .2rem; padding-left: .3rem; border-left: 1px solid var(--muted); line-height: 1.2; white-space: nowrap; }

.story { margin-bottom: .4rem; }
.story > summary { padding: .55rem 1rem; }
.story > summary b { margin: 0 .4rem; font-weight: 500; }
.story > div { padding: .7rem 1.1rem; border-top: 1px solid var(--line); scroll-margin-top: 4rem; }
.pictures { display: grid; grid-template-columns: repeat(auto-fill, minmax(9.5rem, 1fr)); gap: .7rem; margin: .6rem 0; }
.picture summary { display: block; cursor: zoom-in; }
.picture summary::-webkit-details-marker { display: none; }
.picture img { display: block; width: 100%; margin-bottom: .2rem; border: 1px solid var(--line); border-radius: 5px; }
.picture small { display: block; line-height: 1.3; }
.picture[open] { grid-column: 1 / -1; }
.picture[open] summary { cursor: zoom-out; }
.log { margin: .6rem 0; }
.log > summary { color: var(--muted); }
.key { display: inline-block; width: 8px; height: 8px; margin-right: .45rem; border-radius: 2px; background: var(--hue); }
.key.frame, .key.event, .key.screenshot { border-radius: 50%; }

table { width: 100%; border-spacing: 0; }
th, td { padding: .35rem .8rem; text-align: left; vertical-align: baseline; }
th { font-size: .86em; font-weight: 500; }
td { border-top: 1px solid var(--line); }
td:not(:last-child), th:not(:last-child) { width: 1%; white-space: nowrap; }
td pre { margin-top: .3rem; padding: .4rem .6rem; border-radius: 5px; background: var(--sunk); }
.defects td:nth-child(n), .defects th:nth-child(n) { width: auto; white-space: normal; }
.defects td:first-child { width: 55%; }
.defects td:last-child { min-width: 9rem; }
.defects small { display: block; }
.defects table { border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
.scroll { overflow-x: auto; }
.scroll td, .scroll th { width: auto; white-space: nowrap; }

@media (max-width: 60rem) { .stages { grid-template-columns: repeat(3, minmax(0, 1fr)); } }
@media (max-width: 40rem) {
  body { padding: 1.2rem .8rem 3rem; }
  .stages { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  dl, .overview { grid-template-columns: minmax(0, 1fr); row-gap: 0; }
  dd { margin-bottom: .4rem; }
  .tracks { grid-template-columns: 6rem minmax(0, 1fr); column-gap: .5rem; }
  .pictures { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  :not(.scroll) > table tr { display: flex; flex-wrap: wrap; gap: 0 .8rem; padding: .35rem .6rem; border-top: 1px solid var(--line); }
  :not(.scroll) > table thead tr { border: 0; }
  :not(.scroll) > table :is(td, th):nth-child(n) { width: auto; padding: 0; border: 0; }
  :not(.scroll) > table td:last-child { flex-basis: 100%; }
}
`;

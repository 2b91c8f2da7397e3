# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/platform/approval.ts
line: 35
title: "approval: a breakpoint approved in the config's own UIs lets the run complete"
sourceHash: a55c41e5ee6a70cd3e6247678d60ff2d18a3d8f36a64a636f8d7dbb9b01ae8de

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The journal, the output and each page, before and after an approval in the browser.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A button that stores nothing, or a page that still shows the approval as pending.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own sandbox in the lane. Teardown ends its processes, and fails on anything that is left.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes: Its tag leaves it out where the config has no UIs of its own, so the loop is never empty.

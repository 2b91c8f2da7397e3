# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/agents/harnesses/live.test.ts
line: 81
title: what breaks the protocol is a warning, given once, and fails no turn
sourceHash: 1507f3457d590f3df951ddde2bb3a8e2f7f66b74ecf8a298583fa2ad7d5a5f15

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The warnings and the absence of a failure, for three broken lines of which one repeats.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Failing a real harness's turn for a stray line, or warning of the same line twice.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works on values in memory, so there is nothing to clean up.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:

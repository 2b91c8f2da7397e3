# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/agents/harnesses/live.test.ts
line: 81
title: what breaks the protocol is a warning, given once, and fails no turn
sourceHash: 3b6b37f2d48acc7e8b78fe81418472364454233f000b3cbc2e4311d7e22f99d1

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

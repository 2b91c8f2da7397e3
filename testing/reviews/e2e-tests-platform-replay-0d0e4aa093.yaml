# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/platform/replay.ts
line: 4
title: 'replay: the journal alone decides where a run stands'
sourceHash: 1811bd51d8f44c6eb3639b082d354fc25ca02baf27742c9a3f8b1ba85b7fb399

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: Replays of a waiting and a completed run, a twin run, and the output.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A platform whose state comes from its cache, or whose steps differ for the same inputs.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own sandbox in the lane. Teardown ends its processes, and fails on anything that is left.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:

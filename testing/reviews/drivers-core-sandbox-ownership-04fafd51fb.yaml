# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/core/sandbox/ownership.test.ts
line: 34
title: a marker counts for its own sandbox only
sourceHash: d4c5a90cba7a64851feaa2d1487acd65a0b1507d495b2cf89d1b55890ed82b6c

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The pids that are attributed to a sandbox, from a made-up process table.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Matching a marker by prefix, so that sandbox s1 claims the processes of s10.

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

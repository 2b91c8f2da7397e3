# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/gates/verdicts.test.ts
line: 70
title: with %s, the proposals are as the rule says
sourceHash: 62b3d6289010e37ea441dc98aadc5d628b271a69ae07cac87ffec4b48df55fde

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The proposals for five histories on both sides of each limit.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Proposing a lane with one flake, one that always fails, or one with too few runs.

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

# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/platform/upgrade.ts
line: 76
title: 'upgrade: the answers that follow an approval keep their places'
sourceHash: b5b1a03ab93579781fc873146290d2d09e7026b303062def387caf81db581a2c

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The prompts, the output and the history of a run that an old version began.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A new version that gives an old answer to the next task.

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

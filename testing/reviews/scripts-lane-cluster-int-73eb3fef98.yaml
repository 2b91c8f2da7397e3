# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/lane/cluster.int.test.ts
line: 127
title: after %s the org is as it was
sourceHash: 85ab028c23cb4afac7be49cf758f5a0c2d6b864c13cedb5df77667a6a0f35f41

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The org's resources after a signal, once a Job was seen to exist.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A lane that leaves its stack or Job behind when it is interrupted or killed.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: Each signal has an org of its own on the file's stand-in cluster, which afterAll stops.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
